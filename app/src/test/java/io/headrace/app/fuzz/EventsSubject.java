package io.headrace.app.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.Limits;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.plugins.http.Messages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A streamed answer gives the same messages however its bytes are cut into pieces. */
final class EventsSubject implements Subject {
    @Override
    public List<byte[]> seeds() {
        return Subject.texts(
                "\uFEFFid: 1\r\nevent: e\r\ndata: a\r\ndata\r\n\r\n: note\rdata:b\n\n", "{\"a\":1}\r\n\n2");
    }

    @Override
    public void accept(byte[] input) throws IOException {
        assertThat(read(input, true, 1)).isEqualTo(read(input, true, input.length));
        assertThat(read(input, false, 1)).isEqualTo(read(input, false, input.length));
    }

    private static List<String> read(byte[] input, boolean isEvents, int piece) throws IOException {
        List<String> found = new ArrayList<>();
        Messages messages = new Messages(
                Settings.defaults(Limits.class),
                "",
                (data, attributes) -> found.add(data + " " + new TreeMap<>(attributes)));
        messages.begin(isEvents);
        for (int at = 0; at < input.length; at += piece) {
            messages.take(new TextBuffer().append(input, at, at + piece), at + piece == input.length);
        }
        return found;
    }
}
