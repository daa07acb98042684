package io.headrace.app.cli;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Route;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import java.time.Instant;
import java.util.Map;

/** Makes records out of what a user typed. */
final class Samples {
    private static final int MAX_DEPTH = 512;

    private Samples() {}

    /** A record received now from a source called {@code http}. Bad JSON is a {@link HeadraceException}. */
    static FlowRecord record(String stream, byte[] json, Map<String, String> attributes) {
        byte[] value = JsonSpan.parse(json, new JsonScanner(MAX_DEPTH)).copy();
        FlowRecord record =
                new FlowRecord(Route.NONE).loadJson(1, JournalTime.micros(Instant.now()), stream, "http", value);
        return withAttributes(record, attributes);
    }

    /** Names with the internal prefix are left out, as they are from a request. */
    static FlowRecord withAttributes(FlowRecord record, Map<String, String> attributes) {
        attributes.forEach((name, value) -> {
            if (!name.startsWith(HeaderMap.INTERNAL_PREFIX)) {
                record.attributes().put(name, value);
            }
        });
        return record;
    }
}
