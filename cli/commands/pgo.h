/* The subcommands of `limbtrace pgo`, under the contract in commands.h. */
#ifndef CLI_COMMANDS_PGO_H
#define CLI_COMMANDS_PGO_H

int command_pgo_save(int argc, char **argv);
int command_pgo_status(int argc, char **argv);

#endif
