package io.headrace.plugins.scripting;

import io.headrace.rig.Project;
import io.headrace.testkit.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A file of numbers, which a script reads on from its offset. */
public final class ScriptedFile extends Origin {
    private static final Map<String, String> SCRIPTS = Map.of("groovy", "groovy", "javascript", "js", "jython", "py");

    private final Path folder = Files.createTempDirectory("headrace-script");
    private final List<Integer> numbers = new ArrayList<>();
    private final String type;
    private boolean isCut;

    public ScriptedFile(String type) throws IOException {
        this.type = type;
        send(List.of());
    }

    @Override
    public String keys() {
        return "type: %s, file: '%s', params: {path: '%s'}"
                .formatted(
                        type,
                        Project.ROOT.resolve("plugins/scripting/src/test/scripts/numbers." + SCRIPTS.get(type)),
                        address());
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean takesAnyText() {
        return false;
    }

    @Override
    public boolean hasEnd() {
        return false;
    }

    @Override
    public String address() {
        return folder.resolve("numbers").toString();
    }

    @Override
    public void send(List<String> bodies) throws IOException {
        numbers.addAll(numbers(bodies));
        if (!isCut) {
            Path next = Files.write(
                    folder.resolve("next"),
                    numbers.stream().map(String::valueOf).toList());
            Files.move(next, Path.of(address()), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("colour", "blå");
    }

    @Override
    public void cut() throws IOException {
        isCut = true;
        Files.delete(Path.of(address()));
    }

    @Override
    public void mend() throws IOException {
        isCut = false;
        send(List.of());
    }

    @Override
    public void close() throws IOException {
        Project.delete(folder);
    }
}
