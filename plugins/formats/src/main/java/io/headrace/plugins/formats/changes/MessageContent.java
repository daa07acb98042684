package io.headrace.plugins.formats.changes;

import io.headrace.engine.format.Item;

/** One thing that a message held. */
@FunctionalInterface
interface MessageContent {
    void write(Item item);

    /** An event whose fields are the message. */
    static MessageContent event(String type, MessageValue message) {
        return item -> {
            message.append(item.value);
            item.becomeEvent(type);
        };
    }

    static MessageContent marker(String kind) {
        return item -> {
            item.role = Item.Role.MARKER;
            item.notice = kind;
        };
    }
}
