#import "Internal.h"

#include <stdlib.h>

/// Returns nil or NO if `call`, which reports to `detail`, fails.
#define CHECK(call)                                                            \
  do {                                                                         \
    if (!precastCheck((call), &detail, error))                                 \
      return 0;                                                                \
  } while (0)

@implementation PrecastSession

+ (instancetype)sessionWithPath:(NSString *)path
                        threads:(uint32_t)threads
                          error:(NSError **)error {
  precast_session_options options = {.struct_size = sizeof(options),
                                     .threads = threads};
  return [self sessionWithPath:path options:&options error:error];
}

+ (instancetype)sessionWithPath:(NSString *)path
                        options:(const precast_session_options *)options
                          error:(NSError **)error {
  PrecastSession *made = [[[self alloc] init] autorelease];
  precast_error detail;
  // Foundation raises an exception for an empty path.
  const char *file = [path length] ? [path fileSystemRepresentation] : "";
  CHECK(precast_program_load_file(file, 0, &made->_program, &detail));
  CHECK(precast_session_create(made->_program, options, &made->_session,
                               &detail));
  return made;
}

- (BOOL)bindInputs:(NSDictionary *)inputs
            method:(size_t)method
             count:(size_t)count
             error:(NSError **)error {
  precast_error detail;
  NSMutableIndexSet *bound = [NSMutableIndexSet indexSet];
  for (id name in inputs) {
    id value = [inputs objectForKey:name];
    if (![name isKindOfClass:[NSString class]] ||
        ![value isKindOfClass:[PrecastValue class]])
      return precastFail(PRECAST_INVALID_ARGUMENT,
                         @"the inputs must be PrecastValues keyed by name",
                         error);
    size_t input;
    CHECK(precast_program_find_input(_program, method, [name UTF8String],
                                     &input, &detail));
    if (![value bindToSession:_session method:method input:input error:error])
      return NO;
    [bound addIndex:input];
  }
  // An earlier run's binding may point at data that is gone.
  for (size_t input = 0; input < count; ++input) {
    precast_port_info port = {.struct_size = sizeof(port)};
    CHECK(precast_program_describe_input(_program, method, input, &port,
                                         &detail));
    if (!port.is_fixed && ![bound containsIndex:input]) {
      snprintf(detail.message, sizeof(detail.message),
               "input \"%s\" is missing", port.name);
      CHECK(PRECAST_NOT_FOUND);
    }
  }
  return YES;
}

/// One NSMutableData for each output, which a scalar leaves unused.
- (NSArray *)bindOutputsOfMethod:(size_t)method
                           count:(size_t)count
                           error:(NSError **)error {
  precast_error detail;
  NSMutableArray *buffers = [NSMutableArray array];
  for (size_t output = 0; output < count; ++output) {
    precast_port_info port = {.struct_size = sizeof(port)};
    CHECK(precast_program_describe_output(_program, method, output, &port,
                                          &detail));
    // Foundation would raise an exception if it could not allocate.
    void *bytes = calloc(port.bytes ? port.bytes : 1, 1);
    if (!bytes) {
      precastFail(PRECAST_OUT_OF_MEMORY, @"cannot allocate an output", error);
      return nil;
    }
    NSMutableData *buffer =
        [NSMutableData dataWithBytesNoCopy:bytes
                                    length:port.bytes ? port.bytes : 1];
    [buffers addObject:buffer];
    if (port.kind == PRECAST_VALUE_TENSOR)
      CHECK(precast_session_bind_output(_session, method, output,
                                        [buffer mutableBytes], port.bytes,
                                        &detail));
  }
  return buffers;
}

- (PrecastValue *)output:(size_t)output
                    kind:(precast_value_kind)kind
                  method:(size_t)method
                  buffer:(NSMutableData *)buffer
                   error:(NSError **)error {
  precast_error detail;
  if (kind == PRECAST_VALUE_INT) {
    int64_t value;
    CHECK(precast_session_get_int(_session, method, output, &value, &detail));
    return [PrecastValue valueWithInt:value];
  }
  if (kind == PRECAST_VALUE_FLOAT) {
    double value;
    CHECK(precast_session_get_float(_session, method, output, &value, &detail));
    return [PrecastValue valueWithFloat:value];
  }
  if (kind == PRECAST_VALUE_BOOL) {
    bool value;
    CHECK(precast_session_get_bool(_session, method, output, &value, &detail));
    return [PrecastValue valueWithBool:value];
  }
  DLTensor tensor;
  int64_t extents[PRECAST_MAX_RANK];
  CHECK(precast_session_get_tensor(_session, method, output, &tensor, extents,
                                   &detail));
  NSMutableArray *shape = [NSMutableArray array];
  for (int axis = 0; axis < tensor.ndim; ++axis)
    [shape addObject:[NSNumber numberWithLongLong:extents[axis]]];
  return [PrecastValue tensorWithData:buffer
                          elementType:tensor.dtype
                                shape:shape
                                error:error];
}

- (NSDictionary *)runMethod:(NSString *)name
                     inputs:(NSDictionary *)inputs
                      error:(NSError **)error {
  precast_error detail;
  size_t method;
  precast_method_info info = {.struct_size = sizeof(info)};
  CHECK(precast_program_find_method(_program, [name UTF8String], &method,
                                    &detail));
  CHECK(precast_program_describe_method(_program, method, &info, &detail));
  if (![self bindInputs:inputs
                 method:method
                  count:info.input_count
                  error:error])
    return nil;
  NSArray *buffers = [self bindOutputsOfMethod:method
                                         count:info.output_count
                                         error:error];
  if (!buffers)
    return nil;
  CHECK(precast_session_run(_session, method, &detail));

  NSMutableDictionary *outputs = [NSMutableDictionary dictionary];
  for (size_t output = 0; output < info.output_count; ++output) {
    precast_port_info port = {.struct_size = sizeof(port)};
    CHECK(precast_program_describe_output(_program, method, output, &port,
                                          &detail));
    NSString *key = [NSString stringWithUTF8String:port.name];
    if (!key) {
      precastFail(PRECAST_INVALID_FILE, @"the name of an output is not UTF-8",
                  error);
      return nil;
    }
    PrecastValue *value = [self output:output
                                  kind:port.kind
                                method:method
                                buffer:[buffers objectAtIndex:output]
                                 error:error];
    if (!value)
      return nil;
    [outputs setObject:value forKey:key];
  }
  return outputs;
}

- (void)resetState {
  precast_session_reset_state(_session);
}

- (void)dealloc {
  precast_session_release(_session);
  precast_program_release(_program);
  [super dealloc];
}

@end
