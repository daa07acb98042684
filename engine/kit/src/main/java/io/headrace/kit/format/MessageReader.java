package io.headrace.kit.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.SyntaxFault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads a broker's messages. Each gives all of its records, or one bad record that holds its bytes. For one thread. */
public final class MessageReader {
    /** Reads one value, which runs to the end of the bytes, or throws a {@link HeadraceException}. */
    @FunctionalInterface
    public interface BareValueReader {
        void read(byte[] bytes, int start, Item item);
    }

    /** Picks the reader for a message. A {@link HeadraceException} blames the message. */
    @FunctionalInterface
    public interface Framing {
        void read(byte[] bytes, Item item) throws IOException;
    }

    /** The notice of the marker that stands for an empty message. */
    public static final String TOMBSTONE = "tombstone";

    /** What an item takes beside its content. */
    private static final int ITEM_BYTES = 1024;

    private final List<Item> items = new ArrayList<>();
    private final UnsafeBuffer view = new UnsafeBuffer();
    private final Format format;
    private final ReadOptions options;
    private final Limits limits;
    private final @Nullable Framing framing;
    private final JsonScanner scanner;
    private final Decoder unwrapped;
    private Decoder current = item -> false;
    private List<String> keyColumns = List.of();

    /** With a {@code framing}, that reads each message as one record. */
    public MessageReader(Format format, ReadOptions options, Limits limits, @Nullable Framing framing) {
        this.format = format == Format.TEXT && options.hasEnvelope() ? Format.JSON : format;
        this.options = options;
        this.limits = limits;
        this.framing = framing;
        this.scanner = new JsonScanner(limits.nesting());
        this.unwrapped = options.changes().unwrap(item -> {
            item.keyColumns = keyColumns;
            return current.next(item);
        });
    }

    /** What a message holds, valid until the next call. One without a body, or with only white space that gives no record, is a tombstone. */
    public List<Item> read(byte @Nullable [] body, List<String> messageKeyColumns) throws IOException {
        if (body == null || (body.length == 0 && format != Format.TEXT && framing == null)) {
            return tombstone();
        }
        keyColumns = messageKeyColumns;
        try {
            if (body.length > limits.maxRequestBytes()) {
                throw Records.tooLarge("The message", limits);
            }
            current = open(body);
            int count = readAll();
            return count == 0 && JsonSequence.skipBlank(view, 0, body.length) == body.length
                    ? tombstone()
                    : items.subList(0, count);
        } catch (HeadraceException fault) {
            item(0).reject(
                            body,
                            0,
                            body.length > limits.maxRequestBytes() ? Records.KEPT_OF_OVERSIZED : body.length,
                            fault);
            return items.subList(0, 1);
        }
    }

    private List<Item> tombstone() {
        item(0).role = Item.Role.MARKER;
        items.get(0).notice = TOMBSTONE;
        return items.subList(0, 1);
    }

    /** Goes to the message's end even after a fault, so that nothing of it is left over for the next. */
    private int readAll() throws IOException {
        HeadraceException fault = null;
        long bytes = 0;
        int count = 0;
        while (unwrapped.next(item(count))) {
            Item item = items.get(count);
            bytes += item.size() + ITEM_BYTES;
            fault = fault != null
                    ? fault
                    : bytes > 2L * limits.maxRequestBytes()
                            ? Records.tooLarge("What the message holds", limits)
                            : item.fault;
            count = fault == null ? count + 1 : 0;
        }
        if (fault != null) {
            throw fault;
        }
        return count;
    }

    /** A message of one JSON value, an array too, or of text is one record. */
    private Decoder open(byte[] body) throws IOException {
        view.wrap(body);
        Framing whole = framing != null
                ? framing
                : format == Format.TEXT ? this::readText : isOneValue(body) ? this::readJson : null;
        if (whole == null) {
            return Records.decoder(format, Content.of(view, 0, body.length), options, limits);
        }
        boolean[] isRead = {false};
        return item -> {
            boolean has = !isRead[0];
            isRead[0] = true;
            if (has) {
                whole.read(body, item);
            }
            return has;
        };
    }

    private boolean isOneValue(byte[] body) {
        try {
            return format == Format.JSON
                    && options.charset() == null
                    && JsonScanner.skipSpace(
                                    view,
                                    scanner.scan(view, JsonSequence.skipBlank(view, 0, body.length), body.length),
                                    body.length)
                            == body.length;
        } catch (SyntaxFault toBeFoundAgainWithItsLine) {
            return false;
        }
    }

    private void readJson(byte[] body, Item item) {
        int end = body.length;
        while (JsonScanner.isSpace(body[end - 1])) {
            end--;
        }
        item.value.append(body, JsonSequence.skipBlank(view, 0, end), end);
        item.kind = scanner.wasMultiline() ? PayloadKind.JSON_MULTILINE : PayloadKind.JSON;
    }

    private void readText(byte[] body, Item item) throws IOException {
        byte[] text = Utf8Input.of(
                        Content.of(view, 0, body.length).stream(), requireNonNullElse(options.charset(), UTF_8))
                .readAllBytes();
        if (!Utf8.isValid(new UnsafeBuffer(text), 0, text.length)) {
            throw new HeadraceException(
                    ErrorCode.INVALID_TEXT, "The message is not UTF-8 text. Set charset, or another format.");
        }
        item.value.append(text, 0, text.length);
        item.kind = PayloadKind.TEXT;
    }

    private Item item(int index) {
        if (index == items.size()) {
            items.add(new Item());
        }
        items.get(index).shared = Map.of();
        return items.get(index).clear();
    }
}
