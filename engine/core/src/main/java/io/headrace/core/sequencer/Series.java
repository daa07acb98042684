package io.headrace.core.sequencer;

import io.headrace.engine.HeadraceException;
import org.jspecify.annotations.Nullable;

/** Commits that must be stored without a gap, such as one connection's lines. Once one is refused, so are the rest. */
public final class Series {
    /** Only the sequencer's thread touches it. */
    @Nullable
    HeadraceException refusal;
}
