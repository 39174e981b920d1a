/* A server that runs for months with the tracer inside, and is profiled from outside when it is slow:
 *
 *     cc -O2 -g -finstrument-functions server.c -ltrace -o server
 *     LIMBTRACE_OUT=server.data ./server 7000 &
 *     limbtrace control start $!
 *     echo 200000 | nc -N 127.0.0.1 7000
 *     limbtrace control save -o slow.data $!
 *     limbtrace control stop $!
 *     limbtrace report --tree slow.data
 *
 * It listens on the loopback address, prints its port, and answers each line that holds a number with the
 * count of the primes up to it. */
#include <arpa/inet.h>
#include <limbtrace.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

LIMBTRACE_START_PAUSED;

enum { HIGHEST_LIMIT = 100000000, LONGEST_LINE = 64 };

static void strike_multiples(char *composite, size_t limit, size_t prime)
{
    for (size_t multiple = prime * prime; multiple <= limit; multiple += prime)
        composite[multiple] = 1;
}

/* -1 if the limit is too high. */
static long count_primes(size_t limit)
{
    char *composite = limit <= HIGHEST_LIMIT ? calloc(limit + 1, 1) : NULL;
    long count = 0;

    if (!composite)
        return -1;
    for (size_t number = 2; number <= limit; number++) {
        if (!composite[number] && number <= limit / number)
            strike_multiples(composite, limit, number);
        count += !composite[number];
    }
    free(composite);
    return count;
}

static void answer(int connection, const char *line)
{
    char reply[LONGEST_LINE];
    int length = snprintf(reply, sizeof reply, "%ld\n", count_primes(strtoul(line, NULL, 10)));

    LIMBTRACE_SIZED_ZONE("send", length);
    send(connection, reply, (size_t)length, MSG_NOSIGNAL);
}

static void *serve_client(void *argument)
{
    int connection = (int)(intptr_t)argument;
    FILE *requests = fdopen(connection, "r");
    char line[LONGEST_LINE];

    limbtrace_name_thread("client");
    while (requests && fgets(line, sizeof line, requests))
        answer(connection, line);
    if (requests)
        fclose(requests);
    else
        close(connection);
    return NULL;
}

static void accept_clients(int listener)
{
    for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, serve_client, (void *)(intptr_t)connection) == 0)
            pthread_detach(thread);
        else
            close(connection);
    }
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
                                  .sin_port = htons(argc > 1 ? (uint16_t)strtoul(argv[1], NULL, 10) : 0)};
    socklen_t bytes = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    if (bind(listener, (struct sockaddr *)&address, bytes) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &bytes) == 0) {
        printf("%u\n", ntohs(address.sin_port));
        fflush(stdout);
        accept_clients(listener);
    }
    perror("server");
    return 1;
}
