// Key shares from a peer.
// Input: the group, low byte first, then both shares, a point, an ECDH secret and coins.

#include "fuzz.h"

TARGET {
  uint16_t group = take_byte();
  group |= (uint16_t)(take_byte() << 8);
  tacit_group_sizes *n = output(sizeof *n);
  int known = settle(tacit_group_get_sizes(group, n)) == TACIT_OK;

  buffer from_client = take(n->client_share), from_server = take(n->server_share);
  buffer point = take(n->point), ecdh = take(n->ecdh), coins = take(TACIT_MLKEM_SEED_BYTES);
  size_t client_len = take_length(n->client_share), server_len = take_length(n->server_share);
  size_t point_len = take_length(n->point), secret_len = take_length(n->secret);

  // The server, with a share from outside
  settle(tacit_group_client_point(group, OUT(point_len), IN(from_client)));
  int status =
      settle(tacit_group_server_share(group, OUT(server_len), OUT(secret_len), IN(from_client),
                                      IN(point), IN(ecdh), replay, &coins));
  REQUIRE(status != TACIT_OK || (known && from_client.len == n->client_share));

  // The client, with a share from outside
  buffer share = {output(client_len), client_len};
  tacit_group_key *key = opaque_output(sizeof *key);
  int shared = settle(tacit_group_client_share(group, IN(share), key, IN(point), replay, &coins));
  settle(tacit_group_server_point(group, OUT(point_len), IN(from_server)));
  status =
      settle(tacit_group_client_secret(group, OUT(secret_len), key, IN(from_server), IN(ecdh)));
  REQUIRE(status != TACIT_OK || (shared == TACIT_OK && from_server.len == n->server_share));

  // The two with each other
  buffer answer = {output(server_len), server_len}, secret = {output(secret_len), secret_len};
  status = settle(tacit_group_server_share(group, IN(answer), IN(secret), IN(share), IN(point),
                                           IN(ecdh), replay, &coins));
  if (shared == TACIT_OK && status == TACIT_OK) {
    buffer same = {output(secret_len), secret_len};
    REQUIRE(settle(tacit_group_client_secret(group, IN(same), key, IN(answer), IN(ecdh))) ==
            TACIT_OK);
    REQUIRE(memcmp(secret.bytes, same.bytes, secret_len) == 0);
  }
}
