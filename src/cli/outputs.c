#include "cli/commands.h"

#include "kms/survey.h"

int command_outputs(const struct options *options)
{
	json_t *survey = kms_survey(&kms_real_ops, options->settings.display.device);
	int error = result_print(options, survey);
	json_decref(survey);
	return error;
}
