package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Files that a target lands below the prefix {@code lake} of a shelf. */
public final class Landed extends Destination {
    public final Shelf shelf;

    public Landed(Shelf shelf) throws Exception {
        this.shelf = shelf;
        this.relay = shelf.open(name);
    }

    @Override
    public String keys() {
        return shelf.keys(address()) + ", root: lake, maxIdle: 200ms";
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
    public List<String> values() throws Exception {
        List<String> lines = new ArrayList<>();
        for (String path : shelf.paths()) {
            new String(shelf.get(path), UTF_8).lines().forEach(lines::add);
        }
        return lines;
    }

    @Override
    public String colourKeys() {
        return ", directory: \"${record:attribute('colour.of-it')}\"";
    }

    @Override
    public void assertColoured() throws Exception {
        assertThat(shelf.paths()).containsExactly("lake/blå/f-t-000001-0000000000000000001-0000000000000000001.json");
    }

    @Override
    public Map.Entry<String, String> poison() {
        return Map.entry("colour.of-it", "../elsewhere");
    }
}
