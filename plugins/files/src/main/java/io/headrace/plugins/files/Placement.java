package io.headrace.plugins.files;

import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.files.Landing;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Says in which directory a record would be written, after the same checks as {@link FilesTarget} makes. */
final class Placement {
    private Placement() {}

    /** {@code resolve} makes a directory relative to the root. */
    static Function<FlowRecord, Map<String, Object>> of(Landing config, UnaryOperator<String> resolve) {
        FileLayout layout = new FileLayout(config);
        Encoder encoder = config.format().isBuiltIn() ? null : config.writing().encoder(config.format());
        TextBuffer line = new TextBuffer();
        return record -> {
            if (encoder == null || encoder.encode(record, line.clear()) == null) {
                layout.line(record, line.clear());
            }
            String directory = resolve.apply(layout.directory(record).string());
            return Map.of("directory", directory.isEmpty() ? "." : directory);
        };
    }
}
