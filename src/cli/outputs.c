#include "cli/commands.h"

#include "kms/survey.h"

int command_outputs(const struct options *options)
{
	const struct display_options *display = &options->settings.display;
	json_t *survey = kms_survey(&kms_real_ops, display->device, display->output);
	int error = result_print(options, survey);
	json_decref(survey);
	return error;
}
