// The Objective-C binding, over the C API.

#import <Foundation/Foundation.h>

#include "precast/runtime.h"

/// The code of an error in this domain is a precast_status.
extern NSString *const PrecastErrorDomain;

/// A tensor or a scalar.
@interface PrecastValue : NSObject {
@private
  precast_value_kind _kind;
  DLDataType _elementType;
  NSArray *_shape;
  NSMutableData *_storage;
  NSUInteger _length;
  NSNumber *_number;
}

/// Wraps `data` with no copy, and keeps it alive. `shape` holds NSNumbers.
+ (instancetype)tensorWithData:(NSMutableData *)data
                   elementType:(DLDataType)elementType
                         shape:(NSArray *)shape
                         error:(NSError **)error;
+ (instancetype)valueWithInt:(int64_t)value;
+ (instancetype)valueWithFloat:(double)value;
+ (instancetype)valueWithBool:(BOOL)value;

@property(nonatomic, readonly) precast_value_kind kind;
/// For a tensor; zeros for a scalar.
@property(nonatomic, readonly) DLDataType elementType;
/// For a tensor; nil for a scalar.
@property(nonatomic, readonly) NSArray *shape;
/// A tensor's bytes, with no copy. They keep their owner alive.
@property(nonatomic, readonly) NSData *data;
/// For a scalar; nil for a tensor.
@property(nonatomic, readonly) NSNumber *number;

@end

/// A program with its arena and state. It serves one thread at a time.
@interface PrecastSession : NSObject {
@private
  precast_program *_program;
  precast_session *_session;
}

/// `threads` includes the caller.
+ (instancetype)sessionWithPath:(NSString *)path
                        threads:(uint32_t)threads
                          error:(NSError **)error;

/// With all the options of the C API, such as the driver for `qnn` graphs.
+ (instancetype)sessionWithPath:(NSString *)path
                        options:(const precast_session_options *)options
                          error:(NSError **)error;

/// Takes and gives PrecastValues keyed by name. Fixed scalars may be left out.
/// Each run's outputs have memory of their own.
- (NSDictionary *)runMethod:(NSString *)name
                     inputs:(NSDictionary *)inputs
                      error:(NSError **)error;

- (void)resetState;

@end
