/* Speaks the DevTools protocol over Chromium's descriptors 3 and 4, so that no port is opened. */
#include "support/browser.h"

#include "base/files.h"
#include "base/process.h"
#include "plot/json.h"

#include <gio/gio.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

#define HELPERS                                                                                                        \
    "const all = selector => [...document.querySelectorAll(selector)];"                                                \
    "const texts = selector => all(selector).map(element => element.textContent).join('|');"                           \
    "const find = (selector, text) => all(selector).find(element => element.textContent.includes(text));"

static struct {
    GSubprocess *process;
    int socket;
    unsigned calls, folders;
    char *home, *session, *reply, *value;
    GString *unread;
} browser;

static char *find_browser(void)
{
    const char *const names[] = {g_getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        /* Where there is no snapd, Ubuntu's is a script that only says so. */
        const ProcessRequest request = {.argv = (const char *[]){names[i], "--version", NULL}};
        g_autofree char *version = names[i] ? process_output(&request, NULL) : NULL;
        if (version)
            return g_strdup(names[i]);
    }
    return NULL;
}

static char *make_home(void)
{
    g_autofree char *snap = g_build_filename(g_get_home_dir(), "snap", "chromium", "common", NULL);
    return g_file_test(snap, G_FILE_TEST_IS_DIR) ? g_mkdtemp(g_build_filename(snap, "cachetrial-XXXXXX", NULL))
                                                 : temp_folder();
}

static char *member(const char *json, const char *name)
{
    g_autofree char *opening = g_strdup_printf("\"%s\":\"", name);
    const char *start = strstr(json, opening);
    return start ? g_strndup(start + strlen(opening), strcspn(start + strlen(opening), "\"")) : NULL;
}

static void read_message(void)
{
    while (!memchr(browser.unread->str, '\0', browser.unread->len)) {
        char buffer[1 << 16];
        assert_int_equal(poll(&(struct pollfd){.fd = browser.socket, .events = POLLIN}, 1, PATIENCE_SECONDS * 1000), 1);
        const ssize_t count = read(browser.socket, buffer, sizeof buffer);
        assert_true(count > 0);
        g_string_append_len(browser.unread, buffer, count);
    }
    g_free(browser.reply);
    browser.reply = g_strdup(browser.unread->str);
    g_string_erase(browser.unread, 0, (gssize)strlen(browser.reply) + 1);
    assert_lacks(browser.reply, "\"Runtime.exceptionThrown\"");
    if (strstr(browser.reply, "\"Network.requestWillBeSent\""))
        assert_lacks(browser.reply, "\"url\":\"http");
}

/* Leaves the answer in browser.reply. */
static G_GNUC_PRINTF(2, 3) void call(const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *parameters = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *opening = g_strdup_printf("{\"id\":%u,", ++browser.calls);
    g_autoptr(GString) message = g_string_new(opening);
    g_string_append_printf(message, "\"params\":{%s}", parameters);
    json_text(message, "method", method);
    if (browser.session)
        json_text(message, "sessionId", browser.session);
    json_close(message, '}');
    assert_true(file_write_all(browser.socket, message->str, message->len + 1));
    do
        read_message();
    while (!g_str_has_prefix(browser.reply, opening));
}

static void start(const char *program)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    browser.socket = ends[0];
    browser.unread = g_string_new(NULL);
    browser.home = make_home();
    g_autofree char *profile = g_strconcat("--user-data-dir=", browser.home, "/profile", NULL);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_fd(launcher, dup(ends[1]), 3);
    g_subprocess_launcher_take_fd(launcher, ends[1], 4);
    /* The sandbox refuses root and most containers, and the pages are our own. */
    browser.process = g_subprocess_launcher_spawn(
        launcher, NULL, program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
        "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
        "--no-first-run", "--window-size=1280,900", "--remote-debugging-pipe", profile, NULL);
    assert_non_null(browser.process);
    g_subprocess_launcher_close(launcher);
    call("Target.createTarget", "\"url\":\"about:blank\"");
    g_autofree char *target = member(browser.reply, "targetId");
    call("Target.attachToTarget", "\"targetId\":\"%s\",\"flatten\":true", target);
    browser.session = member(browser.reply, "sessionId");
    call("Runtime.enable", "%s", "");
    call("Network.enable", "%s", "");
}

char *browser_folder(void)
{
    if (!browser.process) {
        g_autofree char *program = find_browser();
        if (!program) {
            print_message("no Chromium runs here; install one, or name it in $CHROMIUM\n");
            skip();
        }
        start(program);
    }
    char *folder = g_strdup_printf("%s/%u", browser.home, browser.folders++);
    assert_true(folder_create(folder, NULL));
    return folder;
}

/* NULL if it throws, or the page is being replaced. */
static const char *evaluate(const char *expression)
{
    g_autofree char *script = g_strdup_printf("{" HELPERS "'=' + encodeURIComponent(%s)}", expression);
    g_autoptr(GString) parameters = g_string_new(NULL);
    json_text(parameters, "expression", script);
    call("Runtime.evaluate", "%s", parameters->str);
    g_autofree char *escaped = member(browser.reply, "value");
    g_free(browser.value);
    return browser.value = escaped && *escaped == '=' ? g_uri_unescape_string(escaped + 1, NULL) : NULL;
}

const char *browser_value(const char *expression)
{
    if (!evaluate(expression))
        fail_msg("%s: %s", expression, browser.reply);
    return browser.value;
}

void browser_wait(const char *expression)
{
    const double deadline = clock_seconds() + (double)PATIENCE_SECONDS;
    while (g_strcmp0(evaluate(expression), "true") != 0) {
        if (clock_seconds() > deadline)
            fail_msg("%s never came true; the page says %s", expression, browser_value("document.body.innerText"));
        g_usleep(20000);
    }
}

void browser_open(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *url = g_filename_to_uri(path, NULL, NULL);
    browser_value("window.isLeft = true");
    call("Page.navigate", "\"url\":\"%s\"", url);
    assert_lacks(browser.reply, "errorText");
    browser_wait("!window.isLeft && document.readyState === 'complete'");
}

/* The page answers a change of address in a task of its own, which is queued before this one. */
static void settle(void)
{
    call("Runtime.evaluate", "\"awaitPromise\":true,\"expression\":\"%s\"",
         "new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
}

void browser_click(const char *expression)
{
    g_autofree char *script =
        g_strdup_printf("(element => { element.scrollIntoView({block: 'center', inline: 'center'});"
                        "const box = element.getBoundingClientRect();"
                        "return `\"x\":${box.x + box.width / 2},\"y\":${box.y + box.height / 2}`; })(%s)",
                        expression);
    g_autofree char *place = g_strdup(browser_value(script));
    call("Input.dispatchMouseEvent", "\"type\":\"mousePressed\",\"button\":\"left\",\"clickCount\":1,%s", place);
    call("Input.dispatchMouseEvent", "\"type\":\"mouseReleased\",\"button\":\"left\",\"clickCount\":1,%s", place);
    settle();
}

void browser_press(const char *key)
{
    call("Input.dispatchKeyEvent", "\"type\":\"keyDown\",\"key\":\"%s\",\"text\":\"%s\"", key,
         g_str_equal(key, "Enter") ? "\\r" : "");
    call("Input.dispatchKeyEvent", "\"type\":\"keyUp\",\"key\":\"%s\"", key);
    settle();
}

int browser_stop(G_GNUC_UNUSED void **state)
{
    if (!browser.process)
        return 0;
    close(browser.socket); /* which ends it */
    g_subprocess_wait(browser.process, NULL, NULL);
    g_object_unref(browser.process);
    folder_remove(browser.home);
    return 0;
}
