package io.headrace.engine.format;

import java.io.IOException;

/** Reads the records of one input, one at a time, on one thread. */
@FunctionalInterface
public interface Decoder {
    /**
     * Reads the next record into an empty item. For a bad record after which reading can go on, call {@link
     * Item#reject}.
     *
     * @return false at the end of the input
     * @throws HeadraceException if the input is so damaged that nothing more can be read
     */
    boolean next(Item item) throws IOException;
}
