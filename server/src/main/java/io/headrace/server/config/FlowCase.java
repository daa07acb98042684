package io.headrace.server.config;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Verbatim;
import io.headrace.kit.json.JsonSpan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One test case, as a file of cases has it. */
public record FlowCase(
        @Setting(doc = "What the case shows.") Text name,

        @Setting(doc = "The flow to run. Left out, it is the config's only one.", optional = true) @Nullable
        String flow,

        @Setting(doc = "The variables that the config reads.")
        Map<String, Text> env,

        @Setting(doc = "The records that the flow receives, in order.")
        List<Input> input,

        @Setting(doc = "For each stage that asks another system, its answers by key.")
        Map<String, JsonSpan> lookups,

        @Setting(doc = "For each target, all the records that it should get.")
        Map<String, List<JsonSpan>> expect,

        @Setting(doc = "All the errors that there should be.")
        List<JsonSpan> errors,

        @Setting(doc = "All the events that the stages should write.", optional = true) @Nullable
        List<JsonSpan> events) {

    public FlowCase {
        if (input.isEmpty()) {
            throw new IllegalArgumentException(
                    "'input' is required. List the records, as in input: [{value: {id: 1}}].");
        }
    }

    /** Text in which <code>${</code> means nothing. */
    public record Text(String identity) implements Verbatim {
        public static Text parse(String text) {
            return new Text(text);
        }

        @Override
        public String toString() {
            return identity;
        }
    }

    /** A record or, without a value, only a time. The parts from {@code attributes} on are as {@code replay} prints them. */
    public record Input(
            @Setting(doc = "The record's value.", optional = true) @Nullable
            JsonSpan value,

            @Setting(doc = "Its stream.", optional = true) @Nullable
            String stream,

            @Setting(doc = "The id of its source.", fallback = "http")
            String source,

            @Setting(doc = "When it is received.", optional = true) @Nullable
            String at,

            @Setting(doc = "How long after the input before it is received.", optional = true, min = "0s") @Nullable
            Duration after,

            @Setting(doc = "Its attributes.") Map<Text, Text> attributes,
            @Setting(doc = "Its change headers.") Map<String, Text> change,

            @Setting(doc = "A change's old row.", optional = true) @Nullable
            JsonSpan before,

            @Setting(doc = "The types of its fields, by path.", optional = true) @Nullable
            JsonSpan fieldTypes,

            @Setting(doc = "The attributes of its fields, by path.", optional = true) @Nullable
            JsonSpan fieldAttributes) {
        public Input {
            if (value == null
                    && ((at == null && after == null)
                            || stream != null
                            || !attributes.isEmpty()
                            || !change.isEmpty())) {
                throw new IllegalArgumentException(
                        "'value' is required. Put the record's fields under it, as in value: {id: 1}.");
            }
            if (at != null && after != null) {
                throw new IllegalArgumentException("'at' and 'after' both give the time. Keep one.");
            }
            if (before != null && change.isEmpty()) {
                throw new IllegalArgumentException(
                        "only a change has an old row. Add change: {Q_H_OPERATION: UPDATE}.");
            }
        }
    }
}
