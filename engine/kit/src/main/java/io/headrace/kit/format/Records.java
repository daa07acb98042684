package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The records of some content in any format, held to the server's limits. For one thread. */
public final class Records implements Closeable {
    /** How much of an oversized record its error keeps. */
    public static final int KEPT_OF_OVERSIZED = 64 << 10;

    private final List<Closeable> opened = new ArrayList<>();
    private final Item item = new Item();
    private final Format format;
    private final Content content;
    private final ReadOptions options;
    private final Limits limits;
    private @Nullable Decoder decoder;
    private int @Nullable [] ends;
    private @Nullable Multiline multiline;
    private long count;

    public Records(Format format, Content content, ReadOptions options, Limits limits) {
        // No envelope is plain text, so its lines are JSON whatever the file or content type is called.
        this.format = format == Format.TEXT && options.hasEnvelope() ? Format.NDJSON : format;
        this.options = options;
        this.limits = limits;
        this.content = new Content() {
            @Override
            public InputStream stream() throws IOException {
                return track(content.stream());
            }

            @Override
            public SeekableByteChannel channel() throws IOException {
                return track(content.channel());
            }

            @Override
            public int bufferBytes() {
                return content.bufferBytes();
            }
        };
    }

    /** For text, makes one record of each event's lines, unless {@code rule} is null. */
    public Records joiningLinesBy(@Nullable Multiline rule) {
        multiline = rule;
        return this;
    }

    /** For JSON lines, notes where the containers of each record end. See {@link JsonScanner#noteEndsIn}. */
    public Records notingEndsIn(int[] containerEnds) {
        ends = containerEnds;
        return this;
    }

    /**
     * The next record, good or bad, valid until the next call, or null at the end.
     *
     * @throws HeadraceException if nothing more can be read
     */
    public @Nullable Item next() throws IOException {
        if (decoder == null && multiline != null) {
            decoder = multiline.decoder(content, options.charset(), limits);
        } else if (decoder == null) {
            decoder = options.changes()
                    .unwrap(
                            format == Format.JSON || format == Format.NDJSON
                                    ? json()
                                    : decoder(format, content, options, limits));
        }
        item.clear().offset = count++;
        if (!decoder.next(item)) {
            return null;
        }
        if (item.value.length() > limits.maxRequestBytes()) {
            item.reject(
                    item.value.array(),
                    0,
                    Math.min(item.value.length(), KEPT_OF_OVERSIZED),
                    tooLarge("Record " + count, limits));
        } else if (item.own().isOver(limits.attributeBytes().bytes())) {
            item.reject(
                    item.value.array(),
                    0,
                    item.value.length(),
                    new HeadraceException(
                            ErrorCode.ATTRIBUTES_TOO_LARGE,
                            "Record " + count
                                    + ": its attributes and its fields' types are over limits.attributeBytes ("
                                    + limits.attributeBytes() + "). Raise the limit."));
        }
        return item;
    }

    /** The same, except that a bad record throws its fault. */
    public @Nullable Item nextGood() throws IOException {
        Item next = next();
        if (next != null && next.fault != null) {
            throw next.fault;
        }
        return next;
    }

    static Decoder decoder(Format format, Content content, ReadOptions options, Limits limits) throws IOException {
        if (format.isBuiltIn()) {
            return format == Format.TEXT
                    ? new TextDecoder(content, options.charset(), limits)
                    : new JsonDecoder(format, content, options, limits);
        }
        Decoder decoder = options.decoder(format.type(), content, limits);
        TextBuffer.Bound bound = RecordBounds.read(limits);
        return item -> decoder.next(item.limitTo(bound));
    }

    public static HeadraceException tooLarge(String place, Limits limits) {
        return new HeadraceException(
                ErrorCode.RECORD_TOO_LARGE,
                place + " is over limits.requestBytes (" + limits.requestBytes()
                        + "). Make it smaller, or raise the limit.");
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(opened);
    }

    private Decoder json() throws IOException {
        JsonDecoder json = new JsonDecoder(format, content, options, limits);
        Optional.ofNullable(ends).ifPresent(json::noteEndsIn);
        return json;
    }

    private <T extends Closeable> T track(T resource) {
        opened.add(resource);
        return resource;
    }

    /** The highest limits, for reading records that a server will check against its own limits afterwards. */
    public static Limits widestLimits() {
        return Settings.of(
                Limits.class, Map.of("requestBytes", "512MiB", "inFlightBytes", "3GiB", "attributeBytes", "16MiB"));
    }
}
