package io.headrace.plugins.scripting;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.InternalAttribute;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record as a script sees it. The names are StreamSets'. */
public final class ScriptRecord {
    public @Nullable Object value;
    public Map<Object, @Nullable Object> attributes;

    /** The {@code Q_H_} headers. */
    public final Map<String, @Nullable String> changeHeaders;

    final Original original;
    final Map<String, String> received;
    final boolean isEvent;

    private final Map<String, @Nullable String> internal = new HashMap<>();

    /** The new record's value is in Java's maps and lists, not yet in the script language's. */
    ScriptRecord(FlowRecord record) {
        this.original = Original.of(record.fields());
        this.value = original.copy();
        this.received = record.allAttributes();
        this.attributes = new LinkedHashMap<>(received);
        this.isEvent = false;
        Map<String, @Nullable String> headers = new LinkedHashMap<>();
        for (ChangeHeader header : ChangeHeader.values()) {
            headers.put(header.name(), header.of(record));
        }
        this.changeHeaders = Collections.unmodifiableMap(headers);
        for (InternalAttribute each : InternalAttribute.values()) {
            internal.put(each.key(), each.of(record));
        }
        if (ErrorAttribute.isErrorRecord(record)) {
            for (ErrorAttribute each : ErrorAttribute.values()) {
                internal.put(each.key(), each.of(record));
            }
        }
    }

    ScriptRecord(String sourceId, Map<String, String> attributes, boolean isEvent, Interpreter interpreter) {
        this.original = Original.NONE;
        this.value = interpreter.toScript(new LinkedHashMap<>());
        this.received = Map.of();
        this.attributes = new LinkedHashMap<>(attributes);
        this.isEvent = isEvent;
        this.changeHeaders = Map.of();
        internal.put("sourceId", sourceId);
    }

    public @Nullable String getStageCreator() {
        return internal.get("stageCreator");
    }

    public @Nullable String getSourceId() {
        return internal.get("sourceId");
    }

    public @Nullable String getStagesPath() {
        return internal.get("stagesPath");
    }

    public @Nullable String getTrackingId() {
        return internal.get("trackingId");
    }

    public @Nullable String getPreviousTrackingId() {
        return internal.get("previousTrackingId");
    }

    public @Nullable String getErrorStage() {
        return internal.get("errorStage");
    }

    public @Nullable String getErrorStageLabel() {
        return internal.get("errorStageLabel");
    }

    public @Nullable String getErrorCode() {
        return internal.get("errorCode");
    }

    public @Nullable String getErrorJobId() {
        return internal.get("errorJobId");
    }

    public @Nullable String getErrorMessage() {
        return internal.get("errorMessage");
    }

    public @Nullable String getErrorStackTrace() {
        return internal.get("errorStackTrace");
    }

    public long getErrorTimestamp() {
        return Long.parseLong(requireNonNullElse(internal.get("errorTimestamp"), "0"));
    }
}
