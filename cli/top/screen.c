/* The interactive screen of `limbtrace top`. */
#include "cli/top/watch.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

#include <curses.h>
#include <unistd.h>

enum { MOST_ROWS = 1000, US_PER_MS = 1000 };

struct screen_state {
    struct watch *watch;
    int first_row;
    bool paused;
    char *trouble; /* why the latest reading failed, or NULL */
};

static void draw_line(int row, attr_t attributes, const char *text)
{
    g_autofree char *fitted = text_shorten(text, (size_t)COLS);

    attrset(attributes);
    mvaddstr(row, 0, fitted);
}

static char **render_lines(const struct watch *watch)
{
    g_autofree char *text = NULL;
    size_t bytes = 0;
    struct terminal terminal = {.stream = open_memstream(&text, &bytes), .width = (size_t)COLS};

    if (terminal.stream) {
        watch_write(watch, &terminal, MOST_ROWS);
        fclose(terminal.stream);
    }
    return g_strsplit(text ? g_strchomp(text) : "", "\n", -1);
}

static void draw(struct screen_state *state)
{
    g_auto(GStrv) lines = render_lines(state->watch);
    int line_count = (int)g_strv_length(lines), room = LINES - 1;
    g_autofree char *keys = g_strdup_printf(
        "q quit  t %s  c %s  p %s  arrows scroll", state->watch->as_tree ? "functions" : "tree",
        state->watch->since_start ? "last interval" : "since start", state->paused ? "resume" : "pause");

    state->first_row = MAX(0, MIN(state->first_row, line_count - room));
    erase();
    for (int row = 0; row < MIN(room, line_count); row++) {
        bool is_heading = row < WATCH_HEADING_LINES;

        draw_line(row, is_heading ? A_BOLD : A_NORMAL, lines[is_heading ? row : row + state->first_row]);
    }
    draw_line(room, A_REVERSE, state->trouble ? state->trouble : keys);
    refresh();
}

static void obey(struct screen_state *state, int key)
{
    switch (key) {
    case 't':
        state->watch->as_tree = !state->watch->as_tree;
        state->first_row = 0;
        break;
    case 'c':
        state->watch->since_start = !state->watch->since_start;
        break;
    case 'p':
        state->paused = !state->paused;
        break;
    case KEY_DOWN:
    case KEY_UP:
        state->first_row += key == KEY_DOWN ? 1 : -1;
        break;
    case KEY_NPAGE:
    case KEY_PPAGE:
        state->first_row += (key == KEY_NPAGE ? 1 : -1) * (LINES - 1 - WATCH_HEADING_LINES);
        break;
    default:
        break;
    }
}

static void read_again(struct screen_state *state)
{
    g_autoptr(GError) error = NULL;

    g_clear_pointer(&state->trouble, g_free);
    if (!state->paused && !watch_update(state->watch, &error))
        state->trouble = text_for_terminal(error->message);
}

static void interact(struct screen_state *state)
{
    gint64 interval_us = (gint64)(state->watch->interval_seconds * G_USEC_PER_SEC);
    gint64 due_us = g_get_monotonic_time() + interval_us;

    /* A terminal that has hung up gives ERR at once, for ever. */
    for (int key = 0; key != 'q' && isatty(STDIN_FILENO); key = getch()) {
        obey(state, key);
        if (g_get_monotonic_time() >= due_us) {
            read_again(state);
            due_us = g_get_monotonic_time() + interval_us;
        }
        draw(state);
        timeout((int)MAX(1, (due_us - g_get_monotonic_time()) / US_PER_MS + 1));
    }
}

bool watch_on_screen(struct watch *watch, GError **error)
{
    SCREEN *screen = newterm(NULL, stdout, stdin);
    struct screen_state state = {.watch = watch};

    if (!screen)
        return fail(error, "cannot drive this terminal: its type is unknown\n  Set TERM, or add --once.");
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    interact(&state);
    endwin();
    delscreen(screen);
    g_free(state.trouble);
    return true;
}
