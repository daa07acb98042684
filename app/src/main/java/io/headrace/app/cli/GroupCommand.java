package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.FlowStart;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.PercentEncoding;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "group",
        description = "Lists consumer groups and named cursors, moves them, or has them hold retention.")
final class GroupCommand {
    private static final List<String> HEADINGS = List.of("GROUP", "MEMBERS", "STREAM", "WAITING", "HOLDS", "OFFSETS");
    private static final int SHOWN_OFFSETS = 8;

    @Command(description = "Shows each group's members, offsets and true count of waiting records.")
    void list(
            @Option(names = "--json", description = "Print the list as JSON.") boolean json,
            @Mixin ControlOptions control)
            throws IOException {
        Map<String, Object> answer =
                control.ask(admin -> admin.get("/v1/groups")).document();
        if (json) {
            Commands.OUT.println(Documents.write(answer));
            return;
        }
        StoredDocument groups = new StoredDocument("The server's answer", answer).object("groups");
        List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
        for (String name : groups.asTexts().keySet()) {
            StoredDocument group = groups.object(name);
            String members = Long.toString(group.whole("members"));
            String holds = group.flag("holdsRetention") ? "yes" : "no";
            Set<String> streams = group.object("streams").asTexts().keySet();
            for (String stream : streams) {
                StoredDocument place = group.object("streams").object(stream);
                List<String> offsets = place.texts("offsets");
                rows.add(List.of(
                        name,
                        members,
                        stream,
                        Long.toString(place.whole("waitingRecords")),
                        holds,
                        String.join(",", offsets.subList(0, Math.min(SHOWN_OFFSETS, offsets.size())))
                                + (offsets.size() > SHOWN_OFFSETS ? ",..." : "")));
            }
            if (streams.isEmpty()) {
                rows.add(List.of(name, members, "-", "-", holds, "-"));
            }
        }
        Terminal.columns(rows).forEach(Commands.OUT::println);
    }

    @Command(description = "Moves a group that has no members, or makes a new one.")
    void reset(
            @Parameters(paramLabel = "NAME") String group,
            @Option(
                            names = "--to",
                            required = true,
                            paramLabel = "POS",
                            description = "The first record to read next: a position, earliest or latest.")
                    FlowStart to,
            @Option(
                            names = "--stream",
                            paramLabel = "S",
                            description =
                                    "A stream or a pattern. Repeat it for several. Default: those that the group has offsets for.")
                    @Nullable
                    List<String> streams,
            @Mixin ControlOptions control)
            throws IOException {
        act(
                        group,
                        "reset?to=" + URLEncoder.encode(to.text(), UTF_8)
                                + ControlOptions.query("stream", requireNonNullElse(streams, List.of())),
                        control)
                .object("offsets")
                .asTexts()
                .forEach((stream, offset) ->
                        Commands.OUT.println(group + ": " + stream + " goes on from offset " + offset));
    }

    @Command(description = "Has retention keep the records that the group has not committed.")
    void hold(@Parameters(paramLabel = "NAME") String group, @Mixin ControlOptions control) throws IOException {
        act(group, "hold", control);
        Commands.OUT.println(group + ": holds retention");
    }

    @Command(description = "Lets retention remove records whether or not the group has read them.")
    void release(@Parameters(paramLabel = "NAME") String group, @Mixin ControlOptions control) throws IOException {
        act(group, "release", control);
        Commands.OUT.println(group + ": does not hold retention");
    }

    @Command(description = "Drops the offsets of a group that has no members.")
    void delete(@Parameters(paramLabel = "NAME") String group, @Mixin ControlOptions control) throws IOException {
        act(group, "delete", control);
        Commands.OUT.println(group + ": deleted");
    }

    private static StoredDocument act(String group, String actionAndQuery, ControlOptions control) throws IOException {
        String path = "/v1/groups/" + PercentEncoding.forUrl(group) + "/" + actionAndQuery;
        return new StoredDocument(
                "The server's answer",
                control.ask(server -> server.command(path)).document());
    }
}
