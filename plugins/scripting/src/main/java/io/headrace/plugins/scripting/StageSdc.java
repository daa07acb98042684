package io.headrace.plugins.scripting;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Limits;
import io.headrace.kit.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stage's {@code sdc}. What its scripts write is gathered, and goes on only if they succeed. */
public final class StageSdc extends Sdc {
    /** As {@code sdc.output}. */
    public final class ScriptOutput {
        public void write(ScriptRecord record) {
            gather(written, snapshot(record, null));
        }
    }

    /** As {@code sdc.error}. */
    public final class Errors {
        public void write(ScriptRecord record, @Nullable Object message) {
            // An error record holds the record as it was received, so whatever is wrong with this one's value does not
            // matter.
            gather(written, snapshot(createRecord(""), String.valueOf(message)));
        }
    }

    /** More than the runner takes from one record. It keeps a script that writes without end from using up the heap. */
    private static final long MAX_GATHERED_BYTES =
            2L * Settings.defaults(Limits.class).maxRequestBytes();

    private static final int OVERHEAD_BYTES = 512;

    public final ScriptOutput output = new ScriptOutput();
    public final Errors error = new Errors();
    public final ScriptStore store = new ScriptStore(this);
    public @Nullable Object records;
    public ScriptStore.@Nullable ScriptTimer timer;

    final List<WrittenRecord> written = new ArrayList<>();
    final List<WrittenRecord> events = new ArrayList<>();
    volatile boolean stopped;

    private final boolean isPreview;
    private long gatheredBytes;

    StageSdc(Language language, MainScript program, String owner, boolean isPreview) {
        super(language, program, owner);
        this.isPreview = isPreview;
    }

    public void toEvent(ScriptRecord event) {
        gather(events, snapshotOfEvent(event));
    }

    @Override
    public boolean isPreview() {
        return isPreview;
    }

    @Override
    public boolean isStopped() {
        return stopped;
    }

    /** Binds {@code sdc}, and the bare names of StreamSets' older scripts. */
    void bind() {
        interpreter.bind("sdc", this);
        Map.of("sdcFunctions", this, "output", output, "error", error, "log", log, "state", state)
                .forEach(interpreter::bind);
        NULLS_BY_TYPE.forEach((type, typed) -> interpreter.bind("NULL_" + type, typed));
    }

    void show(ScriptRecord record) {
        record.value = interpreter.toScript(record.value);
        Object list = requireNonNull(interpreter.toScript(new ArrayList<>(List.of(record))));
        records = list;
        interpreter.bind("records", list);
        written.clear();
        gatheredBytes = 0;
    }

    /** Lets go of the last record and its results. Call it on the script's thread. */
    void forget() {
        Object none = requireNonNull(interpreter.toScript(new ArrayList<>()));
        records = none;
        interpreter.bind("records", none);
        written.clear();
    }

    private void gather(List<WrittenRecord> list, WrittenRecord record) {
        gatheredBytes += record.json.length() + OVERHEAD_BYTES;
        if (gatheredBytes > MAX_GATHERED_BYTES) {
            throw new IllegalStateException(
                    "It has written over " + (MAX_GATHERED_BYTES >> 20) + " MiB for one record. Write less.");
        }
        list.add(record);
    }
}
