/* The subcommands of `limbtrace pgo`, under the contract in commands.h. */
#ifndef CLI_COMMANDS_PGO_H
#define CLI_COMMANDS_PGO_H

int pgo_save_command(int argc, char **argv);
int pgo_status_command(int argc, char **argv);

#endif
