#import "Internal.h"

/// The start of another NSData, which it retains.
@interface PrecastDataView : NSData {
@public
  NSData *_owner;
  NSUInteger _limit;
}
@end

@implementation PrecastDataView

#ifdef GNUSTEP
// GNUstep's -init calls this, which it leaves to subclasses.
- (id)initWithBytesNoCopy:(void *)bytes
                   length:(NSUInteger)length
             freeWhenDone:(BOOL)frees {
  return self;
}
#endif

// Asked anew each time, since the owner may have been resized.
- (const void *)bytes {
  return [_owner bytes];
}

- (NSUInteger)length {
  return _limit < [_owner length] ? _limit : [_owner length];
}

- (void)dealloc {
  [_owner release];
  [super dealloc];
}

@end

static BOOL readShape(NSArray *shape, int64_t *extents, NSError **error) {
  if (!shape || [shape count] > PRECAST_MAX_RANK)
    return precastFail(
        PRECAST_INVALID_ARGUMENT,
        [NSString stringWithFormat:@"the shape must have at most %d extents",
                                   PRECAST_MAX_RANK],
        error);
  for (NSUInteger axis = 0; axis < [shape count]; ++axis) {
    id extent = [shape objectAtIndex:axis];
    if (![extent isKindOfClass:[NSNumber class]] ||
        [extent doubleValue] != (double)[extent longLongValue])
      return precastFail(PRECAST_INVALID_ARGUMENT,
                         @"an extent must be a whole number of 64 bits", error);
    extents[axis] = [extent longLongValue];
  }
  return YES;
}

static BOOL checkLength(NSData *data, size_t needed, NSError **error) {
  if (data && [data length] >= needed)
    return YES;
  return precastFail(
      PRECAST_INVALID_ARGUMENT,
      [NSString
          stringWithFormat:@"the tensor needs %lu bytes, but the data has %lu",
                           (unsigned long)needed, (unsigned long)[data length]],
      error);
}

@implementation PrecastValue

@synthesize kind = _kind;
@synthesize elementType = _elementType;
@synthesize shape = _shape;
@synthesize number = _number;

+ (instancetype)tensorWithData:(NSMutableData *)data
                   elementType:(DLDataType)elementType
                         shape:(NSArray *)shape
                         error:(NSError **)error {
  int64_t extents[PRECAST_MAX_RANK];
  size_t length = 0;
  precast_error detail;
  if (!readShape(shape, extents, error) ||
      !precastCheck(precast_tensor_byte_size(elementType,
                                             (int32_t)[shape count], extents,
                                             &length, &detail),
                    &detail, error) ||
      !checkLength(data, length, error))
    return nil;
  PrecastValue *value = [[[self alloc] init] autorelease];
  value->_kind = PRECAST_VALUE_TENSOR;
  value->_elementType = elementType;
  value->_shape = [shape copy];
  value->_storage = [data retain];
  value->_length = length;
  return value;
}

+ (instancetype)scalar:(NSNumber *)number kind:(precast_value_kind)kind {
  PrecastValue *value = [[[self alloc] init] autorelease];
  value->_kind = kind;
  value->_number = [number retain];
  return value;
}

+ (instancetype)valueWithInt:(int64_t)value {
  return [self scalar:[NSNumber numberWithLongLong:value]
                 kind:PRECAST_VALUE_INT];
}

+ (instancetype)valueWithFloat:(double)value {
  return [self scalar:[NSNumber numberWithDouble:value]
                 kind:PRECAST_VALUE_FLOAT];
}

+ (instancetype)valueWithBool:(BOOL)value {
  return [self scalar:[NSNumber numberWithBool:value] kind:PRECAST_VALUE_BOOL];
}

- (NSData *)data {
  if (!_storage)
    return nil;
  PrecastDataView *view = [[[PrecastDataView alloc] init] autorelease];
  view->_owner = [_storage retain];
  view->_limit = _length;
  return view;
}

- (void)dealloc {
  [_shape release];
  [_storage release];
  [_number release];
  [super dealloc];
}

@end

@implementation PrecastValue (Binding)

- (BOOL)bindToSession:(precast_session *)session
               method:(size_t)method
                input:(size_t)input
                error:(NSError **)error {
  precast_error detail;
  precast_status status;
  if (_kind == PRECAST_VALUE_INT) {
    status = precast_session_bind_int(session, method, input,
                                      [_number longLongValue], &detail);
  } else if (_kind == PRECAST_VALUE_FLOAT) {
    status = precast_session_bind_float(session, method, input,
                                        [_number doubleValue], &detail);
  } else if (_kind == PRECAST_VALUE_BOOL) {
    status = precast_session_bind_bool(session, method, input,
                                       [_number boolValue], &detail);
  } else {
    // The caller may have shortened the data since it was wrapped.
    int64_t extents[PRECAST_MAX_RANK];
    if (!readShape(_shape, extents, error) ||
        !checkLength(_storage, _length, error))
      return NO;
    DLTensor tensor = {[_storage mutableBytes],
                       { kDLCPU, 0 },
                       (int)[_shape count],
                       _elementType,
                       extents,
                       NULL,
                       0};
    status =
        precast_session_bind_tensor(session, method, input, &tensor, &detail);
  }
  return precastCheck(status, &detail, error);
}

@end
