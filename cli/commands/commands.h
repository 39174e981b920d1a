/* The subcommands. Each parses its own arguments with argp (argv[0] is "limbtrace NAME") and returns an
 * exit_status. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

int record_command(int argc, char **argv);
int report_command(int argc, char **argv);
int command_pgo(int argc, char **argv);

#endif
