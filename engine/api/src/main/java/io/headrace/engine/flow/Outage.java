package io.headrace.engine.flow;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;

/** Ends a flow's attempt from within a stage or target, through no fault of the record in hand. */
public final class Outage extends RuntimeException {
    /** Work that must wait until the attempt has let go of its locks. */
    @FunctionalInterface
    public interface Remedy {
        void run() throws IOException;
    }

    private final transient Remedy remedy;

    private Outage(String why, Remedy remedy) {
        super(why, null, false, false);
        this.remedy = remedy;
    }

    /** The flow reports the failure, and tries again after a pause. */
    public static Outage of(IOException failure) {
        return new Outage(requireNonNullElse(failure.getMessage(), failure.toString()), () -> {
            throw failure;
        });
    }

    /** The flow drops what it has not committed, runs the remedy, and goes on at once. */
    public static Outage restartAfter(Remedy remedy) {
        return new Outage("The flow must start again.", remedy);
    }

    public Remedy remedy() {
        return remedy;
    }
}
