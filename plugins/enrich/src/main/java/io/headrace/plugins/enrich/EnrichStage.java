package io.headrace.plugins.enrich;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.time.InstantSource;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets one field to what some reference data says of the text in another.
 *
 * @param <T> the reference data
 */
final class EnrichStage<T> implements Stage {
    /** Asking for the latest data takes a system call, which would cost more than most lookups. */
    private static final long CHECK_MILLIS = 1000;

    private final FieldPath field;
    private final FieldPath into;
    private final Supplier<T> latest;
    private final BiFunction<T, String, String> describe;
    private final Value value = new Value();
    private final TextBuffer json = new TextBuffer();
    private InstantSource clock = InstantSource.system();
    private @Nullable T data;
    private long checkedMillis;

    /** {@code describe} gives JSON. */
    EnrichStage(FieldPath field, FieldPath into, Supplier<T> latest, BiFunction<T, String, String> describe) {
        this.field = field;
        this.into = into;
        this.latest = latest;
        this.describe = describe;
    }

    @Override
    public void open(StageContext context) {
        clock = context.clock();
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        long now = clock.millis();
        if (data == null || Math.abs(now - checkedMillis) >= CHECK_MILLIS) {
            data = latest.get();
            checkedMillis = now;
        }
        record.fields().get(field, value);
        if (value.isContainer()) {
            throw new RecordFault("NOT_TEXT", field + " is a map or a list. Set field to the text inside it.");
        }
        String text = unquote(value.string().strip());
        boolean isAbsent = text.isEmpty() || text.equals("-"); // As access logs write it.
        record.fields().setJson(into, json.clear().append(isAbsent ? "null" : describe.apply(data, text)));
        record.fields().dropType(into);
        out.emit(record);
    }

    /** Grok's patterns for access logs keep the quotes around a field. */
    private static String unquote(String text) {
        return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")
                ? text.substring(1, text.length() - 1)
                : text;
    }
}
