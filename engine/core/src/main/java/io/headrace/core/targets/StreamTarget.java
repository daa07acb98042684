package io.headrace.core.targets;

import io.headrace.core.config.StreamPattern;
import io.headrace.core.stage.Parents;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Appends records to a stream, in one commit with its position. */
public final class StreamTarget extends Described<StreamTarget.Config> implements TargetType<StreamTarget.Config> {
    /** The config of a {@code stream} target. */
    public record Config(
            @Setting(doc = "The stream to append to. An expression can choose it for each record.")
            Expression stream,

            @Setting(
                    doc =
                            "With an expression: a pattern that every name must match, such as logs.*. The check for cycles uses it.",
                    optional = true)
            @Nullable
            StreamPattern pattern) {
        public Config {
            if (stream.needsRecord() != (pattern != null)) {
                throw new IllegalArgumentException(
                        pattern == null
                                ? "the stream's name depends on the record, so say which names it can have, as in pattern: \"logs.*\"."
                                : "pattern is for a name that depends on the record. Remove it.");
            }
            Names.requireWritableStream(
                    pattern == null ? fixedName(stream) : pattern.toString().replaceAll("[*?]", "x"));
        }

        private static String fixedName(Expression stream) {
            return stream.compile().evaluate(new FlowRecord(Route.NONE)).string();
        }
    }

    public StreamTarget() {
        super(
                "stream",
                Config.class,
                "Appends records, with their attributes, to a stream that other flows can read. Exactly once.");
    }

    @Override
    public Effects effects(Config config) {
        return new Effects(
                config.pattern() == null
                        ? Config.fixedName(config.stream())
                        : config.pattern().toString(),
                false,
                Set.of(),
                null);
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Evaluator naming = config.stream().compile();
        return record -> {
            String name = naming.evaluate(record).string();
            return Map.of("stream", config.pattern() == null ? name : requireMatch(name, config.pattern()));
        };
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new Buffering(context) {
            private final Parents parents = new Parents();
            private final Evaluator naming = config.stream().compile();
            private final TextBuffer named = new TextBuffer();
            private String stream = config.pattern() == null ? Config.fixedName(config.stream()) : "";

            @Override
            public void write(FlowRecord record) {
                if (config.pattern() != null) {
                    choose(naming.evaluate(record), config.pattern());
                }
                record.attributes().detach(); // The stages may have dropped its transaction's last record.
                batch.add((record.isFromTimer() ? record : parents.link(record))
                        .identify(
                                record.seq(),
                                record.receivedAt().micros(),
                                stream,
                                record.route().flow()));
            }

            private void choose(Value name, StreamPattern pattern) {
                if (!stream.isEmpty()
                        && Arrays.equals(
                                name.textBytes(), name.textStart(), name.textEnd(), named.array(), 0, named.length())) {
                    return;
                }
                stream = requireMatch(name.string(), pattern);
                name.writeText(named.clear());
            }

            @Override
            public boolean isFull() {
                return batch.length() >= FULL_BYTES;
            }
        };
    }

    private static String requireMatch(String chosen, StreamPattern pattern) {
        if (!Names.isValid(chosen) || !pattern.matches(chosen)) {
            throw new RecordFault(
                    ErrorCode.STREAM_NAME_INVALID.name(),
                    "The record's stream would be " + Names.quote(chosen) + ", which is not a stream name that matches "
                            + pattern + ". " + Names.RULE);
        }
        return chosen;
    }
}
