// usage: precast-objc-tests PROGRAM, where y = x * x + [1, 2, 3] over [2, 3].

#import "PrecastObjC.h"

static int failures;

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                  \
      ++failures;                                                              \
    }                                                                          \
  } while (0)

static const DLDataType kFloat = {kDLFloat, 32, 1};

static NSArray *makeShape(int64_t rows, int64_t columns) {
  return [NSArray arrayWithObjects:[NSNumber numberWithLongLong:rows],
                                   [NSNumber numberWithLongLong:columns], nil];
}

static BOOL says(NSError *error, NSString *text) {
  return
      [[error domain] isEqual:PrecastErrorDomain] &&
      [[error localizedDescription] rangeOfString:text].location != NSNotFound;
}

static BOOL refuses(NSArray *shape, NSString *text) {
  NSError *error = nil;
  return ![PrecastValue tensorWithData:[NSMutableData dataWithLength:24]
                           elementType:kFloat
                                 shape:shape
                                 error:&error] &&
         says(error, text);
}

static void testValues(void) {
  NSMutableData *storage = [[NSMutableData alloc] initWithLength:32];
  NSAutoreleasePool *pool = [NSAutoreleasePool new];
  PrecastValue *value = [PrecastValue tensorWithData:storage
                                         elementType:kFloat
                                               shape:makeShape(2, 3)
                                               error:NULL];
  EXPECT([storage retainCount] == 2);
  EXPECT(value.kind == PRECAST_VALUE_TENSOR && value.elementType.bits == 32);
  EXPECT([value.shape isEqual:makeShape(2, 3)]);
  NSData *bytes = [value.data retain];
  [pool drain];
  // The value is gone, and its bytes alone hold the storage.
  EXPECT([storage retainCount] == 2);
  EXPECT([bytes bytes] == [storage bytes] && [bytes length] == 24);
  [bytes release];
  EXPECT([storage retainCount] == 1);
  [storage release];

  EXPECT(refuses(makeShape(-2, 3), @"negative"));
  EXPECT(refuses(makeShape(1LL << 32, 1LL << 32), @"too large"));
  EXPECT(refuses(makeShape(7, 1), @"needs 28 bytes"));
  EXPECT(refuses([NSArray arrayWithObject:@"2"], @"whole number"));
  PrecastValue *scalar = [PrecastValue valueWithInt:-7];
  EXPECT(scalar.kind == PRECAST_VALUE_INT && [scalar.number intValue] == -7 &&
         !scalar.data);
}

static void testSession(NSString *path) {
  NSError *error = nil;
  EXPECT(![PrecastSession sessionWithPath:@"" threads:1 error:&error] &&
         [error code] == PRECAST_NOT_FOUND);
  const float numbers[] = {0, 1, 2, 3, 4, 5},
              expected[] = {1, 3, 7, 10, 18, 28};
  NSMutableData *data = [NSMutableData dataWithBytes:numbers
                                              length:sizeof(numbers)];

  PrecastSession *session = [PrecastSession sessionWithPath:path
                                                    threads:2
                                                      error:&error];
  PrecastValue *x = [PrecastValue tensorWithData:data
                                     elementType:kFloat
                                           shape:makeShape(2, 3)
                                           error:&error];
  NSDictionary *inputs = [NSDictionary dictionaryWithObject:x forKey:@"x"];
  PrecastValue *y = [[session runMethod:@"forward" inputs:inputs
                                  error:&error] objectForKey:@"y"];
  EXPECT([y.shape isEqual:makeShape(2, 3)]);

  // A later run sees the caller's changes, and leaves earlier outputs alone.
  ((float *)[data mutableBytes])[0] = 9;
  PrecastValue *later = [[session runMethod:@"forward"
                                     inputs:inputs
                                      error:&error] objectForKey:@"y"];
  EXPECT(later && ((const float *)[later.data bytes])[0] == 82);
  EXPECT([y.data isEqualToData:[NSData dataWithBytes:expected
                                              length:sizeof(expected)]]);

  EXPECT(![session runMethod:@"forward" inputs:nil error:&error] &&
         says(error, @"\"x\" is missing"));
  EXPECT(![session runMethod:@"other" inputs:inputs error:&error] &&
         says(error, @"\"forward\""));
  NSDictionary *scalar =
      [NSDictionary dictionaryWithObject:[PrecastValue valueWithFloat:1]
                                  forKey:@"x"];
  EXPECT(![session runMethod:@"forward" inputs:scalar error:&error] &&
         says(error, @"found a float"));
  [data setLength:8];
  EXPECT(![session runMethod:@"forward" inputs:inputs error:&error] &&
         says(error, @"needs 24 bytes"));
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  NSAutoreleasePool *pool = [NSAutoreleasePool new];
  testValues();
  testSession([NSString stringWithUTF8String:argv[1]]);
  [pool drain];
  return failures != 0;
}
