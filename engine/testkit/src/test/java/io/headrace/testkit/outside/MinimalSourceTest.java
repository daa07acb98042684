package io.headrace.testkit.outside;

import io.headrace.testkit.Origin;
import io.headrace.testkit.SourceSuite;
import java.util.List;
import java.util.Map;

/** The suite runs from another package, with no plugin on the class path. */
class MinimalSourceTest extends SourceSuite<Origin> {
    @Override
    protected Origin newOrigin() {
        return new Origin() {
            private final Mailbox mailbox = new Mailbox(name);

            @Override
            public String keys() {
                return "type: mailbox, name: " + name;
            }

            @Override
            public boolean isExact() {
                return true;
            }

            @Override
            public void send(List<String> bodies) {
                bodies.forEach(body -> mailbox.messages.add(new Mailbox.Message(body, Map.of())));
            }

            @Override
            public Map<String, String> attributes() {
                return Map.of("mailbox", name);
            }

            @Override
            public boolean takesAnyText() {
                return false;
            }

            @Override
            public String address() {
                return name;
            }

            @Override
            public void cut() {
                mailbox.isDown = true;
            }

            @Override
            public void mend() {
                mailbox.isDown = false;
            }
        };
    }
}
