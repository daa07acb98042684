package io.headrace.engine.record;

import io.headrace.engine.RecordFault;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The internal attributes that an error record adds. They are stored in its own header map. */
public enum ErrorAttribute {
    STAGE("errorStage"),
    STAGE_LABEL("errorStageLabel"),
    CODE("errorCode"),
    JOB_ID("errorJobId"),
    MESSAGE("errorMessage"),
    TIMESTAMP("errorTimestamp"),
    STACK_TRACE("errorStackTrace");

    /** The stored name of the id of the journal in which a record failed. */
    public static final String COLLECTOR_ID = HeaderMap.INTERNAL_PREFIX + "errorCollectorId";

    /** Enough to show where it was thrown. Every error record stores its own. */
    private static final int TRACE_FRAMES = 4;

    private final String key;
    private final String storedName;

    ErrorAttribute(String key) {
        this.key = key;
        this.storedName = HeaderMap.INTERNAL_PREFIX + key;
    }

    public String key() {
        return key;
    }

    public @Nullable String of(RecordView record) {
        return record.ownHeaders().get(storedName);
    }

    public static boolean isErrorRecord(RecordView record) {
        return CODE.of(record) != null;
    }

    /** Gives the attributes that every error record has, as stored names and values. */
    public static void describe(
            BiConsumer<String, String> headers,
            String stage,
            String label,
            String code,
            String message,
            long epochMillis) {
        headers.accept(STAGE.storedName, stage);
        headers.accept(STAGE_LABEL.storedName, label);
        headers.accept(CODE.storedName, code);
        headers.accept(MESSAGE.storedName, code + " - " + message);
        headers.accept(TIMESTAMP.storedName, Long.toString(epochMillis));
    }

    /** Gives the two that only a failure in a flow has. Bad input has no job and no stack trace. */
    public static void describeRun(BiConsumer<String, String> headers, String jobId, RecordFault fault) {
        Throwable thrown =
                fault.getCause(); // Without a cause the fault is the record's, and frames would explain nothing.
        headers.accept(JOB_ID.storedName, jobId);
        headers.accept(
                STACK_TRACE.storedName,
                thrown == null
                        ? fault.toString()
                        : thrown
                                + Arrays.stream(thrown.getStackTrace())
                                        .limit(TRACE_FRAMES)
                                        .map(frame -> "\n\tat " + frame)
                                        .collect(Collectors.joining()));
    }
}
