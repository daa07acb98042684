package io.headrace.kit.queue;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.RetryLater;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.MessageReader;
import io.headrace.kit.format.ReadOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands messages to the journal. Each gives all of its records, or one error record that holds it whole. For one thread. */
public final class MessageFeed {
    private static final byte[] NO_FIELDS = {'{', '}'};
    private static final Map<String, String> NONE_SHARED = Map.of();

    private final Inlet inlet;
    private final String stream;
    private final MessageReader reader;
    private final @Nullable MessageReader ofEmpty;

    public MessageFeed(Inlet inlet, MessageOptions options) {
        this.inlet = inlet;
        this.stream = requireNonNullElse(options.stream(), inlet.id());
        this.reader = new MessageReader(options.format(), options.reading(), inlet.limits(), null);
        this.ofEmpty = options.reading().hasEnvelope()
                ? null
                : new MessageReader(Format.JSON, ReadOptions.DEFAULTS, inlet.limits(), null);
    }

    /** Whether the journal can hold the message. An error record would keep only the start of a larger one. */
    public boolean fits(BrokerMessage message) {
        return message.body().length <= inlet.limits().maxRequestBytes();
    }

    /** What to throw for a message that does not fit, once the messages before it are stored. */
    public RetryLater tooLarge(BrokerMessage message) {
        return new RetryLater(
                message.place() + " has " + message.body().length + " bytes, which is over limits.requestBytes ("
                        + inlet.limits().requestBytes()
                        + "). It is left where it is. Raise the limit, or remove the message.",
                Duration.ofSeconds(10));
    }

    /** {@code columns} are members to add to each record, as JSON without braces. */
    public void add(BrokerMessage message, @Nullable TextBuffer columns) throws IOException {
        byte[] body = message.body();
        List<Item> items = reader.read(body, List.of());
        // An empty message still has its attributes to keep.
        if (ofEmpty != null && items.size() == 1 && MessageReader.TOMBSTONE.equals(items.get(0).notice)) {
            items = ofEmpty.read(NO_FIELDS, List.of());
        }
        for (Item item : items) {
            if (columns != null && item.fault == null && item.role == Item.Role.RECORD) {
                item.addFields(columns);
            }
            item.attributesUnlessSet(message.attributes());
            if (item.own().isOver(inlet.limits().attributeBytes().bytes())) {
                item.reject(
                        body,
                        0,
                        body.length,
                        new HeadraceException(
                                ErrorCode.ATTRIBUTES_TOO_LARGE,
                                "Its attributes are over limits.attributeBytes ("
                                        + inlet.limits().attributeBytes() + "). Raise the limit."));
                items = List.of(item);
                break;
            }
        }
        items.forEach(item -> inlet.add(stream, NONE_SHARED, item, message.place()));
    }
}
