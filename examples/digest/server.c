// Answers GET /COUNT with that digest, on loopback.
#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "digest.h"

static void answer(FILE* client) {
  char line[256];
  uint64_t count = 0;
  while (fgets(line, sizeof line, client) != NULL && line[0] != '\r')
    sscanf(line, "GET /%" SCNu64, &count);
  dprintf(fileno(client), "HTTP/1.0 200 OK\r\n\r\n%016" PRIx64 "\n", digest(count));
  fclose(client);
}

int main(int count, char** words) {
  if (count != 2) return fputs("usage: server PORT\n", stderr), 2;
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons(atoi(words[1])),
                                      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 ||
      listen(listener, SOMAXCONN) != 0)
    return perror("server"), 1;
  for (;;) {
    FILE* client = fdopen(accept(listener, NULL, NULL), "r");
    if (client != NULL) answer(client);
  }
}
