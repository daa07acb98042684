package io.headrace.testkit.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A list of messages in memory, with the smallest source and target that the plugin API allows. */
public final class Mailbox {
    private static final Map<String, Mailbox> ALL = new ConcurrentHashMap<>();

    record Message(String body, Map<String, String> attributes) {}

    /** The config of the source and of the target. */
    public record Config(
            @Setting(doc = "The mailbox's name.") String name) {}

    final List<Message> messages = new CopyOnWriteArrayList<>();
    volatile boolean isDown;
    private volatile Progress position;

    Mailbox(String name) {
        ALL.put(name, this);
    }

    private static Mailbox reach(Config config) throws IOException {
        Mailbox mailbox = ALL.get(config.name());
        if (mailbox == null || mailbox.isDown) {
            throw new IOException("The mailbox " + config.name() + " cannot be reached.");
        }
        return mailbox;
    }

    /** Stores the count of messages read as its position. */
    public static final class Reader extends Described<Config> implements PollingType<Config> {
        public Reader() {
            super("mailbox", Config.class, "Reads a mailbox.");
        }

        @Override
        public Source create(Config config, Inlet inlet) {
            return () -> {
                List<Message> all = List.copyOf(reach(config).messages);
                StoredDocument stored = inlet.position("mailbox");
                int read = stored == null ? 0 : (int) stored.whole("read");
                for (Message message : all.subList(read, all.size())) {
                    Item item = new Item();
                    byte[] body = message.body().getBytes(UTF_8);
                    item.value.append(body, 0, body.length);
                    inlet.add(inlet.id(), Map.of("mailbox", config.name()), item, config.name());
                }
                if (read < all.size()) {
                    inlet.commit("mailbox", Map.of("read", all.size()));
                }
                return false;
            };
        }
    }

    /** Has none of a target's optional capabilities, and none of its default methods overridden. */
    public static final class Writer extends Described<Config> implements TargetType<Config> {
        public Writer() {
            super("mailbox", Config.class, "Writes to a mailbox.");
        }

        @Override
        public Target create(Config config, TargetContext context) {
            List<Message> pending = new ArrayList<>();
            return new Target() {
                @Override
                public Progress stored() throws IOException {
                    return reach(config).position;
                }

                @Override
                public void write(FlowRecord record) {
                    if (record.allAttributes().containsKey("unwanted")) {
                        throw new RecordFault("UNWANTED", "The record has the attribute 'unwanted'.");
                    }
                    pending.add(new Message(record.fields().json().toString(), record.allAttributes()));
                }

                @Override
                public void commit(Progress through, boolean last) throws IOException {
                    Mailbox mailbox = reach(config);
                    mailbox.messages.addAll(pending);
                    mailbox.position = through;
                    pending.clear();
                }
            };
        }
    }
}
