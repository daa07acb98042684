package io.headrace.app.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.testkit.Json;
import java.util.List;

/** Parses a field path, which must then print as itself, and edits a record by it. */
final class PathSubject implements Subject {
    @Override
    public List<byte[]> seeds() {
        return Subject.texts("/a", "/b[2]/c", "/m/'k/y'", "/b[*]", "/*/\"\"", "/x\\/y/z[0]", "/");
    }

    @Override
    public void accept(byte[] input) {
        FieldPath path;
        try {
            path = FieldPath.parse(new String(input, UTF_8));
        } catch (IllegalArgumentException mistake) {
            assertThat(mistake).isNotInstanceOf(NumberFormatException.class);
            return;
        }
        assertThat(FieldPath.parse(path.toString())).isEqualTo(path);
        Fields fields = Subject.sample().fields();
        Value value = new Value();
        try {
            for (FieldPath each : path.isPattern() ? fields.expand(path) : List.of(path)) {
                fields.setJson(each, new TextBuffer().append("42"));
                assertThat(fields.get(each, value) ? value.string() : "missing").isEqualTo("42");
            }
            if (!path.isPattern() && path.depth() > 0) { // A config cannot name the root for removal.

                fields.remove(path);
            }
        } catch (RecordFault fault) {
            assertThat(fault.getMessage()).isNotBlank();
        }
        Json.parse(fields.json().toString());
    }
}
