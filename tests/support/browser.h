/* Headless Chromium, driven as a user would drive it. A script error on the page, or a request to the network, fails
 * the test. $CHROMIUM names the browser, if it is none of the usual ones. */
#pragma once

#include "support/support.h"

/* Starts the browser, once for the test program, or skips the test if there is none that runs. Returns a new folder
 * that it can read, which /tmp is not to a snap. */
char *browser_folder(void);

/* Shows the file `name` under `folder`, once it has loaded. */
void browser_open(const char *folder, const char *name);

/* The value of a JavaScript expression, as text; it lasts until the next call. In the expression, `all(selector)` is an
 * array of elements, `texts(selector)` is their text joined by |, and `find(selector, text)` is the first with the
 * text.
 */
const char *browser_value(const char *expression);

/* Waits until the expression is true, reloads notwithstanding. */
void browser_wait(const char *expression);

/* Scrolls to the element that the expression gives, and presses the mouse on its middle. */
void browser_click(const char *expression);

/* Presses a key, such as "Enter". */
void browser_press(const char *key);

/* A group teardown for cmocka. */
int browser_stop(void **state);
