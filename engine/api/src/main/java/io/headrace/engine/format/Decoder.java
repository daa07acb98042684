package io.headrace.engine.format;

import java.io.IOException;

/** Reads records one at a time. For one thread. */
@FunctionalInterface
public interface Decoder {
    /**
     * Fills an empty item with the next record, or with a bad one and its fault. Returns false at the end.
     *
     * @throws HeadraceException if nothing more can be read
     */
    boolean next(Item item) throws IOException;
}
