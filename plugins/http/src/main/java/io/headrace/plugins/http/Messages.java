package io.headrace.plugins.http;

import io.headrace.engine.Limits;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.util.Map;

/** Cuts an endless body into messages: its lines, or the data of its server-sent events. */
public final class Messages {
    /** What takes each message, whose bytes are valid only during the call. */
    @FunctionalInterface
    public interface Taker {
        void take(TextBuffer data, Map<String, String> attributes) throws IOException;
    }

    private static final String MARK = "\uFEFF";

    private final Limits limits;
    private final Taker taker;
    private final TextBuffer line = new TextBuffer();
    private final TextBuffer data = new TextBuffer();
    private boolean isEvents;
    private boolean followsReturn;
    private String type = "";
    private String id;
    private String lastId;

    public Messages(Limits limits, String lastId, Taker taker) {
        this.limits = limits;
        this.taker = taker;
        this.id = lastId;
        this.lastId = lastId;
    }

    /** The id of the last whole event. */
    public String lastId() {
        return lastId;
    }

    /** Whether a message has begun and not ended. Spaces that only keep the connection alive begin none. */
    boolean isInMessage() {
        return data.length() > 0 || !line.toString().isBlank();
    }

    /** Starts on a new body, and drops what the last one left unfinished. */
    public void begin(boolean ofEvents) {
        isEvents = ofEvents;
        followsReturn = false;
        line.clear();
        data.clear();
        type = "";
        id = lastId;
    }

    /** A message over the limit is a {@link HeadraceException}. */
    public void take(TextBuffer bytes, boolean isEnd) throws IOException {
        for (int i = 0; i < bytes.length(); i++) {
            byte b = bytes.array()[i];
            if (b != '\r' && b != '\n') {
                line.write(b);
            } else if (b == '\r' || !followsReturn) {
                endLine();
            }
            followsReturn = b == '\r';
        }
        if (line.length() + data.length() > limits.maxRequestBytes()) {
            throw Records.tooLarge("A message of the stream", limits);
        }
        if (isEnd && !isEvents) {
            endLine();
        }
    }

    private void endLine() throws IOException {
        if (!isEvents && line.length() > 0) {
            taker.take(line, Map.of());
        } else if (isEvents && line.length() == 0) {
            dispatch();
        } else if (isEvents) {
            String[] field = line.toString().split(": ?", 2);
            String value = field.length == 2 ? field[1] : "";
            switch (field[0].replace(MARK, "")) {
                case "data" -> data.append(value).append('\n');
                case "event" -> type = value;
                case "id" -> id = value.indexOf(0) < 0 ? value : id;
                default -> {}
            }
        }
        line.clear();
    }

    private void dispatch() throws IOException {
        if (data.length() > 1) {
            taker.take(
                    data.truncate(data.length() - 1),
                    Map.of("sse.event", type.isEmpty() ? "message" : type, "sse.id", id));
        }
        lastId = id;
        data.clear();
        type = "";
    }
}
