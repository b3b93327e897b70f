// The key shares of the ML-KEM groups: ML-KEM's part by the functions above, at the places that
// groups.inc gives.

// An unknown group has a k of 0, and so no set.
static int tacit_find_group(Layout *layout, uint16_t group) {
  groups_layout(layout, group);
  return tacit_check(layout->k != 0 && TACIT_HAS_SET(256 * layout->k), TACIT_ERROR_UNSUPPORTED);
}

static int tacit_check_point(int status, uint16_t group, const Parts *share, const uint8_t *point,
                             size_t point_len) {
  status = tacit_first(status, tacit_check_size(point, point_len, share->curve_size));
  return status != TACIT_OK
             ? status
             : tacit_check(groups_point_is_allowed(group, point, point_len), TACIT_ERROR_CURVE);
}

// A peer's share, with the point in it.
static int tacit_check_share(int status, uint16_t group, const Parts *parts, const uint8_t *share,
                             size_t share_len) {
  status = tacit_first(status, tacit_check_size(share, share_len, parts->size));
  return status != TACIT_OK
             ? status
             : tacit_check_point(status, group, parts, share + parts->curve, parts->curve_size);
}

// Checks the output for the shared secret, and puts the curve's part there. ML-KEM comes afterwards,
// and its wipe covers these calls too.
static int tacit_put_ecdh(int status, uint16_t group, const Parts *parts, uint8_t *secret,
                          size_t secret_len, const uint8_t *ecdh, size_t ecdh_len) {
  status = tacit_first(status, tacit_check_size(secret, secret_len, parts->size));
  status = tacit_first(status, tacit_check_size(ecdh, ecdh_len, parts->curve_size));
  if (status == TACIT_OK) {
    tacit_bind();
    status = tacit_check(groups_ecdh_is_allowed(group, ecdh, ecdh_len), TACIT_ERROR_CURVE);
    groups_put_curve(secret, secret_len, parts, ecdh, ecdh_len);
  }
  return status;
}

static int tacit_get_point(int status, uint16_t group, const Parts *parts, uint8_t *point,
                           size_t point_len, const uint8_t *share, size_t share_len) {
  status = tacit_first(status, tacit_check_size(point, point_len, parts->curve_size));
  status = tacit_check_share(status, group, parts, share, share_len);
  if (status == TACIT_OK) {
    groups_get_curve(point, point_len, parts, share, share_len);
  }
  return tacit_output(status, point, point_len);
}

// Unless `status` is an error, calls a function of the set, if that is the one in `layout`.
#define TACIT_IN_SET(set, name, ...)                                                               \
  if (status == TACIT_OK && 256 * layout.k == set) {                                               \
    status = TACIT_JOIN(tacit_mlkem, set, _##name)(__VA_ARGS__);                                   \
  }
#define TACIT_KEY_IN(set) &key->kem.TACIT_JOIN(mlkem, set, )

int tacit_group_get_sizes(uint16_t group, tacit_group_sizes *sizes) {
  Layout layout;
  int status = tacit_first(tacit_find_group(&layout, group), tacit_check_given(sizes));
  if (status == TACIT_OK) {
    *sizes =
        (tacit_group_sizes){layout.client_share.size, layout.server_share.size, layout.secret.size,
                            layout.client_share.curve_size, layout.secret.curve_size};
  }
  return tacit_output(status, sizes, sizeof *sizes);
}

int tacit_group_client_share(uint16_t group, uint8_t *client_share, size_t client_share_len,
                             tacit_group_key *key, const uint8_t *point, size_t point_len,
                             tacit_random rng, void *source) {
  Layout layout;
  const Parts *parts = &layout.client_share;
  int status = tacit_first(tacit_find_group(&layout, group), tacit_check_given(key));
  status = tacit_first(status, tacit_check_size(client_share, client_share_len, parts->size));
  status = tacit_check_point(status, group, parts, point, point_len);
  if (status == TACIT_OK) {
    tacit_clear_given(key, sizeof *key); // It may hold the key of a larger set.
    key->group = group;
    groups_put_curve(client_share, client_share_len, parts, point, point_len);
  }
#define TACIT_KEYPAIR(set)                                                                         \
  TACIT_IN_SET(set, keypair_expanded, client_share + parts->kem, TACIT_KEY_IN(set), rng, source)
  TACIT_EACH_SET(TACIT_KEYPAIR)
  return tacit_outputs(status, client_share, client_share_len, key, sizeof *key);
}

int tacit_group_client_point(uint16_t group, uint8_t *point, size_t point_len,
                             const uint8_t *client_share, size_t client_share_len) {
  Layout layout;
  int status = tacit_find_group(&layout, group);
  return tacit_get_point(status, group, &layout.client_share, point, point_len, client_share,
                         client_share_len);
}

int tacit_group_server_share(uint16_t group, uint8_t *server_share, size_t server_share_len,
                             uint8_t *secret, size_t secret_len, const uint8_t *client_share,
                             size_t client_share_len, const uint8_t *point, size_t point_len,
                             const uint8_t *ecdh, size_t ecdh_len, tacit_random rng, void *source) {
  Layout layout;
  const Parts *parts = &layout.server_share;
  int status = tacit_find_group(&layout, group);
  status = tacit_first(status, tacit_check_size(server_share, server_share_len, parts->size));
  status = tacit_check_share(status, group, &layout.client_share, client_share, client_share_len);
  status = tacit_check_point(status, group, parts, point, point_len);
  status = tacit_put_ecdh(status, group, &layout.secret, secret, secret_len, ecdh, ecdh_len);
  if (status == TACIT_OK) {
    groups_put_curve(server_share, server_share_len, parts, point, point_len);
  }
#define TACIT_ENC(set)                                                                             \
  TACIT_IN_SET(set, enc_rng, server_share + parts->kem, secret + layout.secret.kem,                \
               client_share + layout.client_share.kem, rng, source)
  TACIT_EACH_SET(TACIT_ENC)
  return tacit_outputs(status, server_share, server_share_len, secret, secret_len);
}

int tacit_group_server_point(uint16_t group, uint8_t *point, size_t point_len,
                             const uint8_t *server_share, size_t server_share_len) {
  Layout layout;
  int status = tacit_find_group(&layout, group);
  return tacit_get_point(status, group, &layout.server_share, point, point_len, server_share,
                         server_share_len);
}

int tacit_group_client_secret(uint16_t group, uint8_t *secret, size_t secret_len,
                              const tacit_group_key *key, const uint8_t *server_share,
                              size_t server_share_len, const uint8_t *ecdh, size_t ecdh_len) {
  Layout layout;
  const Parts *parts = &layout.server_share;
  int status = tacit_find_group(&layout, group);
  status = tacit_first(status, key ? tacit_check(key->group == group, TACIT_ERROR_STATE)
                                   : TACIT_ERROR_NULL);
  status = tacit_check_share(status, group, parts, server_share, server_share_len);
  status = tacit_put_ecdh(status, group, &layout.secret, secret, secret_len, ecdh, ecdh_len);
#define TACIT_DEC(set)                                                                             \
  TACIT_IN_SET(set, dec_expanded, secret + layout.secret.kem, server_share + parts->kem,           \
               parts->size - parts->curve_size, TACIT_KEY_IN(set))
  TACIT_EACH_SET(TACIT_DEC)
  return tacit_output(status, secret, secret_len);
}
