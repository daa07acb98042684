package io.headrace.kit.table;

import io.headrace.engine.source.TableStatus;

/** What a target does with the records of a source table that it copies. The names are stored. */
public enum CopyPhase {
    STREAMING,
    /** A load goes straight into the table. */
    LOADING,
    /** A load and its changes are written beside the table, and replace its rows when the load is complete. */
    STAGED,
    /** A load will follow, so changes are passed over. */
    SUSPENDED,
    /** Changes are applied, and loads are passed over until the operator asks for one. */
    DIVERGED,
    /** A change has failed. Everything is passed over until the next load. */
    STOPPED,
    DROPPED;

    public boolean takesChanges() {
        return this != SUSPENDED && this != STOPPED;
    }

    /**
     * The state that the operator sees.
     *
     * @param awaitsLoad whether the source has been asked for a load that is yet to begin
     * @param mayDiffer whether the copy may be wrong although it takes every change
     */
    public TableStatus.State state(boolean awaitsLoad, boolean mayDiffer) {
        return switch (this) {
            case STREAMING ->
                awaitsLoad
                        ? TableStatus.State.WAITING
                        : mayDiffer ? TableStatus.State.DIVERGED : TableStatus.State.STREAMING;
            case LOADING, STAGED -> TableStatus.State.LOADING;
            case SUSPENDED -> TableStatus.State.WAITING;
            case DIVERGED -> TableStatus.State.DIVERGED;
            case STOPPED -> TableStatus.State.STOPPED;
            case DROPPED -> TableStatus.State.DROPPED;
        };
    }
}
