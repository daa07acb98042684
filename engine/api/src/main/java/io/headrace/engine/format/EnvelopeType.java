package io.headrace.engine.format;

import io.headrace.engine.config.ComponentType;

/**
 * A way in which messages wrap a database's changes, which a config or a request names with {@code envelope}. Name the
 * class in {@code META-INF/services/io.headrace.engine.format.EnvelopeType}. One instance serves all threads.
 *
 * @param <C> the record of its options, which follow the same rules as a {@link FormatType}'s
 */
public interface EnvelopeType<C> extends ComponentType<C> {
    /**
     * Returns a decoder of the change records in these messages. A change record has its row as its value, and its
     * change headers as attributes under their {@link io.headrace.engine.record.ChangeHeader#storedName stored names}.
     * A broker's messages come one at a time, so {@code messages} may have more after it has returned false.
     */
    Decoder unwrap(Decoder messages, C options);
}
