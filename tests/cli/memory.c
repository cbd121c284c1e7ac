/* ALLOCATION_STEP=1 fails every allocation in turn, and not a sample of them. */
#include "tests/support/stage.h"

#include "base/alloc.h"
#include "base/log.h"
#include "cli/commands.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int HANG_S = 60;

enum outcome {
	OUTCOME_FINISHED = 10,
	OUTCOME_WARNED,
	OUTCOME_REFUSED,
	OUTCOME_SILENT_FAILURE,
	OUTCOME_NOT_REACHED
};

struct trial {
	enum command_bit bit;
	int (*run)(const struct options *options);
	const char *words[16];
};

static bool has_logged(void)
{
	struct stat log;
	return fstat(STDERR_FILENO, &log) == 0 && log.st_size > 0;
}

static enum outcome attempt(const struct trial *trial, int64_t nth)
{
	int count = 0;
	while (trial->words[count]) {
		count++;
	}
	alarm(HANG_S);
	alloc_fail_nth(nth);
	struct options options;
	int error = options_parse(&options, trial->bit, count, (char *const *)trial->words);
	error = error ? error : trial->run(&options);
	options_finish(&options);
	if (error) {
		return has_logged() ? OUTCOME_REFUSED : OUTCOME_SILENT_FAILURE;
	}
	/* If the failure is still to come, the command made fewer allocations than that. */
	for (int64_t i = 0; i < nth; i++) {
		void *volatile memory = malloc(1);
		if (!memory) {
			return OUTCOME_NOT_REACHED;
		}
		free(memory);
	}
	return has_logged() ? OUTCOME_WARNED : OUTCOME_FINISHED;
}

static enum outcome attempt_apart(const struct trial *trial, int64_t nth)
{
	const char *log = test_format("%s/log", test_folder());
	pid_t child = fork();
	if (child == 0) {
		/* cmocka would catch the crash and go on with the next test, in this process. */
		signal(SIGSEGV, SIG_DFL);
		dup2(open(log, O_WRONLY | O_CREAT, 0644), STDERR_FILENO);
		_exit((int)attempt(trial, nth));
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	if (!WIFEXITED(status) || WEXITSTATUS(status) < OUTCOME_FINISHED ||
	    WEXITSTATUS(status) == OUTCOME_SILENT_FAILURE) {
		fail_msg("allocation %lld: wait status %#x", (long long)nth, (unsigned)status);
	}
	return WEXITSTATUS(status);
}

/* A picture that is wrong must come with a message, and a refusal must leave none. */
static void fail_allocations(const struct trial *trial, const char *picture)
{
	const char *right = test_format("%s/right.png", test_folder());
	attempt_apart(trial, 0);
	assert_int_equal(picture ? rename(picture, right) : 0, 0);
	const char *step = getenv("ALLOCATION_STEP");
	size_t refusals = 0;
	enum outcome outcome = OUTCOME_FINISHED;
	for (int64_t nth = 1; outcome != OUTCOME_NOT_REACHED;
	     nth += step ? strtol(step, nullptr, 10) : 1 + nth / 4) {
		outcome = attempt_apart(trial, nth);
		refusals += outcome == OUTCOME_REFUSED;
		if (picture && outcome == OUTCOME_FINISHED && !stage_same_files(picture, right)) {
			fail_msg("allocation %lld: a wrong picture, and no message",
				 (long long)nth);
		}
		bool written = picture && unlink(picture) == 0;
		assert_int_equal(written, picture && outcome != OUTCOME_REFUSED);
	}
	assert_true(refusals > 0);
}

static void shot_survives_failed_allocations(void **)
{
	const char *picture = test_format("%s/a.png", test_folder());
	struct trial trial = {COMMAND_SHOT,
			      command_shot,
			      {stage_save("minecraft:stone"), STAGE_ARGUMENTS, "-o", picture}};
	fail_allocations(&trial, picture);
}

static void record_survives_failed_allocations(void **)
{
	const char *folder = test_folder();
	const char *tour = test_write_text(test_format("%s/t", folder), "waypoint = " STAGE_CAMERA);
	struct trial trial = {COMMAND_RECORD,
			      command_record,
			      {stage_save("minecraft:stone"), STAGE_ARGUMENTS, "-o", folder,
			       "--frames=1", "--tour", tour}};
	fail_allocations(&trial, test_format("%s/000000.png", folder));
}

static void run_survives_failed_allocations(void **)
{
	const char *socket = test_format("%s/socket", test_folder());
	struct trial trial = {COMMAND_RUN,
			      command_run,
			      {stage_save("minecraft:stone"), STAGE_ARGUMENTS, "--headless",
			       "--frames=2", "--socket", socket}};
	fail_allocations(&trial, nullptr);
}

int main(void)
{
	unsetenv("NOTIFY_SOCKET");
	log_set_level(LOG_LEVEL_WARN);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shot_survives_failed_allocations),
		cmocka_unit_test(record_survives_failed_allocations),
		cmocka_unit_test(run_survives_failed_allocations),
	};
	return test_main(tests);
}
