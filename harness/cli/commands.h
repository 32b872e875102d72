/* The commands. Each gets the arguments from its own name on, and returns the exit status. main.c has their table. */
#pragma once

int command_bench(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_layout(int argc, char **argv);
int command_preload(int argc, char **argv);
int command_profile(int argc, char **argv);
int command_reference(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_report(int argc, char **argv);
int command_run(int argc, char **argv);
int command_simulate(int argc, char **argv);
int command_stream(int argc, char **argv);
int command_tune(int argc, char **argv);
int command_verify(int argc, char **argv);
