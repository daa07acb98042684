package io.headrace.plugins.salesforce;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message of the Pub/Sub API. The source uses a dozen fields, so it names them by number and generates no classes. */
record Message(UnknownFieldSet fields) {
    static final Message EMPTY = new Message(UnknownFieldSet.getDefaultInstance());

    static final MethodDescriptor.Marshaller<Message> MARSHALLER = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(Message message) {
            return new ByteArrayInputStream(message.fields.toByteArray());
        }

        @Override
        public Message parse(InputStream bytes) {
            try {
                return new Message(UnknownFieldSet.parseFrom(bytes));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    Message with(int number, String text) {
        return with(number, ByteString.copyFromUtf8(text));
    }

    Message with(int number, ByteString bytes) {
        return new Message(
                fields.toBuilder().mergeLengthDelimitedField(number, bytes).build());
    }

    Message with(int number, int whole) {
        return new Message(fields.toBuilder().mergeVarintField(number, whole).build());
    }

    ByteString bytes(int number) {
        List<ByteString> values = fields.getField(number).getLengthDelimitedList();
        return values.isEmpty() ? ByteString.EMPTY : values.get(values.size() - 1);
    }

    String text(int number) {
        return bytes(number).toStringUtf8();
    }

    long whole(int number) {
        List<Long> values = fields.getField(number).getVarintList();
        return values.isEmpty() ? 0 : values.get(values.size() - 1);
    }

    Message message(int number) throws IOException {
        return new Message(UnknownFieldSet.parseFrom(bytes(number)));
    }

    List<Message> messages(int number) throws IOException {
        List<Message> messages = new ArrayList<>();
        for (ByteString bytes : fields.getField(number).getLengthDelimitedList()) {
            messages.add(new Message(UnknownFieldSet.parseFrom(bytes)));
        }
        return messages;
    }
}
