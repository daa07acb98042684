package io.headrace.bench;

import java.io.IOException;

/** Takes the values that a server gives back. */
@FunctionalInterface
public interface ValueSink {
    /** The bytes are valid only during the call. */
    void accept(byte[] bytes, int offset, int length) throws IOException;
}
