/* acpc_bot PLAYERS PORT: checks and calls for the ACPC dealer, at the least cost that C allows.
 *
 * Everyone checks and calls, so the count of actions on a street tells whose turn it is.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char in[1 << 16], out[4096];

static int my_turn(const char *line, int players) {
    int position = atoi(line + strlen("MATCHSTATE:")), street = 0, actions = 0;
    const char *at = strchr(line + strlen("MATCHSTATE:"), ':');
    for (at = strchr(at + 1, ':') + 1; *at != ':'; at++) {
        street += *at == '/';
        actions = *at == '/' ? 0 : actions + 1;
    }
    int first = street ? 0 : players == 2 ? 1 : 2;
    return actions < players && (first + actions) % players == position;
}

int main(int argc, char **argv) {
    int players = atoi(argv[1]), dealer = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    struct sockaddr_in address = {AF_INET, htons(atoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
    if (connect(dealer, (struct sockaddr *)&address, sizeof address)) return 1;
    setsockopt(dealer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (write(dealer, "VERSION:2.0.0\r\n", 15) < 0) return 1;
    size_t held = 0;
    ssize_t got;
    while ((got = read(dealer, in + held, sizeof in - held)) > 0) {
        char *line = in, *stop = in + held + got, *newline;
        for (; (newline = memchr(line, '\n', stop - line)); line = newline + 1) {
            newline[-1] = 0;
            if (my_turn(line, players) && write(dealer, out, stpcpy(stpcpy(out, line), ":c\r\n") - out) < 0)
                return 1;
        }
        held = stop - line;
        memmove(in, line, held);
    }
    return 0;
}
