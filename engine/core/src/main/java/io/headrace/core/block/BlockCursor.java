package io.headrace.core.block;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads durable blocks in order. For one thread. */
public interface BlockCursor extends Closeable {
    /**
     * The next block, valid until the next call, or null if no more are durable yet.
     *
     * @throws DamageException for records that cannot be read; a further call goes on after them
     */
    @Nullable
    Block next() throws IOException;
}
