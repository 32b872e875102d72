/* The Duktape JavaScript engine (Debian: duktape-dev), running the script on stdin: tasks.js. */
#include <../share/duktape/duktape.c> /* NOLINT(bugprone-suspicious-include): its one file is how it is shipped */

#include "input.h"

static duk_ret_t print(duk_context *engine)
{
    puts(duk_to_string(engine, 0));
    return 0;
}

int main(int argc, char **argv)
{
    const Input input = input_read(argc, argv);
    static char script[1 << 20];
    const size_t bytes = fread(script, 1, sizeof script, stdin);
    require(bytes > 0 && bytes < sizeof script, "reading a script of up to 1 MB from stdin");

    duk_context *engine = duk_create_heap_default();
    require(engine != NULL, "starting the engine");
    duk_push_c_function(engine, print, 1);
    duk_put_global_string(engine, "print");
    bool has_failed = duk_pcompile_lstring(engine, 0, script, bytes) != 0 || duk_pcall(engine, 0) != 0;
    if (!has_failed) {
        duk_get_global_string(engine, "main");
        duk_push_int(engine, input.scale);
        duk_push_int(engine, input.number);
        duk_push_boolean(engine, input.is_shown);
        has_failed = duk_pcall(engine, 3) != 0;
    }
    require(!has_failed, duk_safe_to_string(engine, -1));
    duk_destroy_heap(engine);
    return 0;
}
