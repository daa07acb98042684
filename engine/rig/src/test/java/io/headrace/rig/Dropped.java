package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.testkit.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Files that are dropped in the folder {@code in} of a shelf. */
public final class Dropped extends Origin {
    public final Shelf shelf;
    private int files;

    public Dropped(Shelf shelf) throws Exception {
        this.shelf = shelf;
        this.relay = shelf.open(name);
    }

    @Override
    public String keys() {
        return shelf.keys(address()) + (shelf.takesSettle() ? ", settle: 50ms" : "") + ", interval: 200ms, path: in";
    }

    /** FTP's files do not pass the relay, but their names do. SSH and TLS hide both, and are frozen as they start. */
    @Override
    public Pattern markedBytes() {
        return Pattern.compile(MARKED + "|RETR |AUTH TLS|\\x00\\x00\\x00\\x0c\\x0a\\x15");
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public Map<String, String> mistakes() throws Exception {
        return shelf.mistakes(keys());
    }

    @Override
    public void send(List<String> bodies) throws Exception {
        shelf.put(
                "in/%04d å.ndjson".formatted(++files), String.join("\n", bodies).getBytes(UTF_8));
    }

    @Override
    public Map<String, String> attributes() {
        Map<String, String> attributes = new HashMap<>(shelf.attributes("in/0001 å.ndjson"));
        attributes.putAll(
                Map.of("file", ".*/in/0001 å.ndjson", "filename", "0001 å.ndjson", "mtime", "\\d{13}", "offset", "0"));
        return attributes;
    }
}
