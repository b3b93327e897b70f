// The module's entry point, and its errors, memory and trace.

#include "provider.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const OSSL_ITEM reasons[] = {
    {TACIT_ERROR_PUBLIC_KEY, "public key is out of range"},
    {TACIT_ERROR_SECRET_KEY, "private key fails its hash check"},
    {TACIT_ERROR_LENGTH, "wrong length"},
    {TACIT_ERROR_NULL, "null pointer"},
    {TACIT_ERROR_LABEL, "label is too long"},
    {TACIT_ERROR_RANDOM, "random source failed"},
    {TACIT_ERROR_STATE, "key is not set up"},
    {TACIT_ERROR_UNSUPPORTED, "group was left out of this build"},
    {TACIT_ERROR_CURVE, "invalid point"},
    {REASON_MEMORY, "out of memory"},
    {REASON_PARAMETER, "invalid or missing parameter"},
    {REASON_NO_KEY, "missing key"},
    {REASON_KEY_IS_SET, "key is already set"},
    {REASON_KEY_MISMATCH, "parts of the key do not match"},
    {REASON_EPHEMERAL, "hybrid private keys cannot be imported or exported"},
    {REASON_HOST, "no other provider could do its part"},
    {0, NULL},
};

static void set_error(const Provider *provider, int reason, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  provider->vset_error(provider->handle, (uint32_t)reason, format, arguments);
  va_end(arguments);
}

bool report(const Provider *provider, int reason, const char *file, int line,
            const char *function) {
  provider->new_error(provider->handle);
  provider->set_error_debug(provider->handle, file, line, function);
  set_error(provider, reason, NULL);
  return false;
}

bool succeeded(const Provider *provider, int status, const char *file, int line,
               const char *function) {
  return status == TACIT_OK || report(provider, status, file, line, function);
}

bool trace(const Provider *provider, const char *algorithm, const char *operation) {
  if (provider->trace >= 0) {
    dprintf(provider->trace, "%s %s\n", algorithm, operation);
  }
  return true;
}

void *allocate(const Provider *provider, size_t size) {
  void *memory = OPENSSL_zalloc(size);
  return REQUIRE(provider, memory != NULL, REASON_MEMORY) ? memory : NULL;
}

void *duplicate(const Provider *provider, const void *memory, size_t size) {
  void *copy = OPENSSL_memdup(memory, size);
  return REQUIRE(provider, copy != NULL, REASON_MEMORY) ? copy : NULL;
}

void release(void *memory, size_t size) {
  tacit_wipe(memory, size);
  OPENSSL_free(memory);
}

bool read_bytes(const Provider *provider, const OSSL_PARAM *param, Bytes *bytes) {
  *bytes = (Bytes){NULL, 0};
  if (param == NULL) {
    return true;
  }
  if (param->data_type != OSSL_PARAM_OCTET_STRING || (!param->data && param->data_size != 0)) {
    return FAIL(provider, REASON_PARAMETER);
  }
  *bytes = (Bytes){param->data ? param->data : "", param->data_size};
  return true;
}

static const OSSL_PARAM *gettable_params(void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
      OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
      OSSL_PARAM_END,
  };
  return params;
}

static bool give_text(OSSL_PARAM params[], const char *name, const char *text) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  return param == NULL || OSSL_PARAM_set_utf8_ptr(param, text);
}

static int get_params(void *provider, OSSL_PARAM params[]) {
  OSSL_PARAM *status = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_STATUS);
  return give_text(params, OSSL_PROV_PARAM_NAME, "Tacit") &&
         give_text(params, OSSL_PROV_PARAM_VERSION, TACIT_VERSION) &&
         give_text(params, OSSL_PROV_PARAM_BUILDINFO, tacit_mlkem_path()) &&
         (status == NULL || OSSL_PARAM_set_int(status, 1));
}

static const OSSL_ALGORITHM *query_operation(void *provider, int operation, int *no_store) {
  *no_store = 0;
  switch (operation) {
  case OSSL_OP_KEYMGMT:
    return key_managers;
  case OSSL_OP_KEM:
    return kems;
  case OSSL_OP_KDF:
    return kdfs;
  default:
    return NULL;
  }
}

static const OSSL_ITEM *get_reason_strings(void *provider) {
  return reasons;
}

// Having none of a capability is no error. libssl would give up on one.
static int get_capabilities(void *provider, const char *capability, OSSL_CALLBACK *callback,
                            void *argument) {
  return strcasecmp(capability, "TLS-GROUP") != 0 || describe_groups(callback, argument);
}

static void teardown(void *context) {
  Provider *provider = context;
  OSSL_LIB_CTX_free(provider->host);
  if (provider->trace >= 0) {
    close(provider->trace);
  }
  OPENSSL_free(provider);
}

static const OSSL_DISPATCH functions[] = {
    FUNCTION(PROVIDER_GETTABLE_PARAMS, gettable_params),
    FUNCTION(PROVIDER_GET_PARAMS, get_params),
    FUNCTION(PROVIDER_QUERY_OPERATION, query_operation),
    FUNCTION(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
    FUNCTION(PROVIDER_GET_CAPABILITIES, get_capabilities),
    FUNCTION(PROVIDER_TEARDOWN, teardown),
    {0, NULL},
};

// Opens the file that `trace` names in the provider's section of the configuration, if any.
static bool open_trace(Provider *provider, OSSL_FUNC_core_get_params_fn *get_settings) {
  char *path = NULL;
  OSSL_PARAM settings[] = {OSSL_PARAM_utf8_ptr("trace", &path, 0), OSSL_PARAM_END};
  if (!get_settings(provider->handle, settings)) {
    return false;
  }
  if (path != NULL) {
    provider->trace = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (provider->trace < 0) {
      provider->new_error(provider->handle);
      set_error(provider, REASON_PARAMETER, "cannot open the trace %s", path);
      return false;
    }
  }
  return true;
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *core,
                                                              const OSSL_DISPATCH **out,
                                                              void **context) {
  Provider found = {.handle = handle, .trace = -1};
  OSSL_FUNC_core_get_params_fn *get_settings = NULL;
  for (const OSSL_DISPATCH *entry = core; entry->function_id != 0; entry++) {
    switch (entry->function_id) {
    case OSSL_FUNC_CORE_GET_PARAMS:
      get_settings = OSSL_FUNC_core_get_params(entry);
      break;
    case OSSL_FUNC_CORE_NEW_ERROR:
      found.new_error = OSSL_FUNC_core_new_error(entry);
      break;
    case OSSL_FUNC_CORE_SET_ERROR_DEBUG:
      found.set_error_debug = OSSL_FUNC_core_set_error_debug(entry);
      break;
    case OSSL_FUNC_CORE_VSET_ERROR:
      found.vset_error = OSSL_FUNC_core_vset_error(entry);
      break;
    }
  }
  if (!get_settings || !found.new_error || !found.set_error_debug || !found.vset_error) {
    return 0;
  }
  Provider *provider = duplicate(&found, &found, sizeof found);
  if (provider == NULL) {
    return 0;
  }
  if (!open_trace(provider, get_settings) ||
      (provider->host = OSSL_LIB_CTX_new_child(handle, core)) == NULL) {
    teardown(provider);
    return 0;
  }
  *out = functions;
  *context = provider;
  return 1;
}
