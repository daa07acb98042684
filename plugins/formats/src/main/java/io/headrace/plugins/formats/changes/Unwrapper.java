package io.headrace.plugins.formats.changes;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Names;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.kit.format.EnvelopeOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives out what each message holds. The unwrapper reads ahead to the next change, to learn whether a transaction goes on. */
final class Unwrapper implements Decoder {
    /** Bounds the reading ahead through messages that hold no change. */
    private static final int MAX_AHEAD = 64;

    private static final int MAX_AHEAD_BYTES = 8 << 20;

    /** A message is held as it came, as a tree, and as its new and old rows. */
    private static final int MAX_MESSAGE_BYTES = HeapShare.part(12);

    private record Pending(
            MessageContent outcome, long offset, Map<String, String> shared, boolean hasGuessedCharset) {}

    private final ArrayDeque<Pending> pending = new ArrayDeque<>();
    private final Item message = new Item();
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private final Decoder messages;
    private final EnvelopeOptions.Common options;
    private final BuiltInEnvelope envelope;
    private @Nullable HeadraceException failure;
    private boolean ended;
    private long count;

    Unwrapper(Decoder messages, EnvelopeOptions.Common options, BuiltInEnvelope envelope) {
        this.messages = messages;
        this.options = options;
        this.envelope = envelope;
    }

    @Override
    public boolean next(Item item) throws IOException {
        while (pending.isEmpty() && !ended) {
            read();
        }
        Pending next = pending.poll();
        if (next == null) {
            HeadraceException cause = failure;
            // A broker's messages come one at a time, so this decoder may be asked again after its input has ended.
            failure = null;
            ended = false;
            if (cause != null) {
                throw cause;
            }
            return false;
        }
        next.outcome().write(item);
        item.offset = next.offset();
        item.shared = next.shared();
        if (next.hasGuessedCharset() && item.fault == null) {
            item.guessedCharset();
        }
        if (next.outcome() instanceof Change change
                && change.operation != Operation.LOAD
                && !change.group.isEmpty()
                && change.group.equals(nextGroup())) {
            item.attribute(ChangeHeader.CONTINUED, "");
        }
        return true;
    }

    private String nextGroup() throws IOException {
        for (long aheadBytes = 0; ; aheadBytes += message.size()) {
            for (Pending each : pending) {
                if (each.outcome() instanceof Change change) {
                    return change.group;
                }
            }
            if (ended || pending.size() >= MAX_AHEAD || aheadBytes > MAX_AHEAD_BYTES) {
                return "";
            }
            read();
        }
    }

    private void read() throws IOException {
        try {
            message.clear().offset = count++;
            ended = !messages.next(message);
        } catch (HeadraceException e) { // The messages before the failure are still given out.
            failure = e;
            ended = true;
        }
        if (!ended) {
            // The shared attributes hold the schema of the envelope, which does not describe the rows within.
            Map<String, String> shared = options.envelope() == null ? message.shared : Map.of();
            outcomes()
                    .forEach(outcome ->
                            pending.add(new Pending(outcome, message.offset, shared, message.hasGuessedCharset())));
        }
    }

    private List<? extends MessageContent> outcomes() {
        if (message.fault != null) {
            return rejection(message.fault);
        }
        if (message.value.length() > MAX_MESSAGE_BYTES) {
            message.value.truncate(Records.KEPT_OF_OVERSIZED);
            return rejection(
                    ErrorCode.RECORD_TOO_LARGE,
                    "it is over a twelfth of the heap. Have its sender split it, or raise -Xmx.");
        }
        MessageValue root =
                MessageValue.of(message.load(view, "", "", new HeaderMap()).fields());
        try {
            List<? extends MessageContent> outcomes =
                    root.isNull() ? List.of(MessageContent.marker("tombstone")) : envelope.read(root);
            for (MessageContent outcome : outcomes) {
                if (outcome instanceof Change change) {
                    configure(change, root);
                    change.group = change.group.isEmpty() && outcomes.size() > 1 ? "message " + count : change.group;
                }
            }
            return outcomes;
        } catch (HeadraceException overBudget) {
            return rejection(overBudget.code(), String.valueOf(overBudget.getMessage()));
        } catch (IllegalArgumentException e) {
            return rejection(
                    ErrorCode.ENVELOPE_INVALID,
                    "this is no %s message, since %s. Check the envelope setting, and what the sender is set to write."
                            .formatted(Objects.toString(options.envelope(), "change"), e.getMessage()));
        }
    }

    private List<MessageContent> rejection(ErrorCode code, String causeAndFix) {
        return rejection(new HeadraceException(code, "Message " + count + ": " + causeAndFix, count));
    }

    private List<MessageContent> rejection(HeadraceException fault) {
        byte[] received = Arrays.copyOf(message.value.array(), message.value.length());
        return List.of(item -> item.reject(received, 0, received.length, fault));
    }

    private void configure(Change change, MessageValue root) {
        message.own().toMap().forEach((name, text) -> {
            if (!name.startsWith(HeaderMap.INTERNAL_PREFIX)
                    && !name.equals(Item.GUESSED_CHARSET)
                    && (options.envelope() == null || !name.startsWith("avro."))) {
                change.attributes.putIfAbsent(name, text);
            }
        });
        String table = change.attributes.computeIfAbsent(TableAttributes.TABLE, unused -> options.table());
        if (change.keys.isEmpty()) {
            change.keys(keysOf(table).isEmpty() ? message.keyColumns : keysOf(table));
        }
        options.changeHeaders().forEach((header, path) -> {
            MessageValue field = root.at(path);
            field = field.exists() ? field : root.get("payload").at(path);
            fill(
                    change,
                    header,
                    field.exists() ? field : MessageValue.ofRow(change.row).at(path));
        });
    }

    private List<String> keysOf(@Nullable String table) {
        List<String> own = options.keys().stream()
                .filter(key -> key.startsWith(table + "."))
                .map(key -> key.substring(requireNonNull(table).length() + 1))
                .toList();
        return own.isEmpty()
                ? options.keys().stream().filter(key -> !key.contains(".")).toList()
                : own;
    }

    private static void fill(Change change, ChangeHeader header, MessageValue field) {
        if (field.text().isEmpty()) {
            return;
        }
        if (header == ChangeHeader.Q_H_OPERATION) {
            change.operation = switch (field.text().toUpperCase(Locale.ROOT)) {
                case "I", "C", "INSERT", "CREATE" -> Operation.INSERT;
                case "U", "UPDATE" -> Operation.UPDATE;
                case "D", "DELETE" -> Operation.DELETE;
                case "T", "TRUNCATE" -> Operation.TRUNCATE;
                case "L", "R", "LOAD", "REFRESH" -> Operation.LOAD;
                default -> throw BuiltInEnvelope.unknown(header.name(), field);
            };
        } else if (header.isTime() && Change.micros(field).isEmpty()) {
            throw new IllegalArgumentException("its " + header + " is " + Names.quote(field.text())
                    + ", and not a time in ISO 8601 or since 1970");
        } else {
            change.header(header, field);
        }
    }
}
