package io.headrace.kit.format;

import io.headrace.engine.format.Decoder;

/** Turns messages into change records. It is found through {@link ServiceLoader}. */
public interface EnvelopePlugin {
    Decoder unwrap(Decoder messages, EnvelopeOptions options);
}
