package io.headrace.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.rig.Project;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The system's Chromium, which can reach loopback only. It is driven by the keyboard, except for double clicks. */
final class Chromium implements BeforeAllCallback, AfterAllCallback, AfterEachCallback {
    private static final Path SHOTS = Project.ROOT.resolve("server/tests/target/screenshots");
    private static final int MOST_TABS = 150;

    ChromeDriver driver;

    @Override
    public void beforeAll(ExtensionContext context) {
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Needs.program("chromedriver").toFile())
                        .build(),
                new ChromeOptions()
                        .setBinary(Needs.program("chromium").toFile())
                        .addArguments(
                                "--headless",
                                "--no-sandbox",
                                "--disable-gpu",
                                "--disable-quic",
                                "--disable-dev-shm-usage",
                                "--no-proxy-server",
                                "--window-size=1360,900",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    }

    /** A script error or a breach of the content security policy fails the test. A refused request does not. */
    @Override
    public void afterEach(ExtensionContext context) {
        driver.get("about:blank");
        assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
                .map(LogEntry::getMessage)
                .allMatch(message -> message.contains("Failed to load resource"));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        Optional.ofNullable(driver).ifPresent(ChromeDriver::quit);
    }

    String text(String selector) {
        return (String) driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", selector);
    }

    void awaitText(String selector, String... parts) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(text(selector).replaceAll("\\s+", " ")).containsSubsequence(parts));
    }

    void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Presses Tab until the control with this name, label or text has the focus. */
    Chromium tabTo(String name) {
        for (int i = 0; i < MOST_TABS; i++) {
            if (Objects.equals(
                    driver.executeScript(
                            "const e = document.activeElement; return [e.name, e.ariaLabel, e.textContent].includes(arguments[0])",
                            name),
                    true)) {
                return this;
            }
            type(Keys.TAB);
        }
        throw new AssertionError("The keyboard does not reach " + name + " in: " + text("body"));
    }

    void press(String name) {
        tabTo(name).type(Keys.ENTER);
    }

    /** Types over what a field holds. */
    void enter(String name, CharSequence... keys) {
        tabTo(name);
        new Actions(driver)
                .keyDown(Keys.CONTROL)
                .sendKeys("a")
                .keyUp(Keys.CONTROL)
                .sendKeys(Keys.DELETE)
                .sendKeys(keys)
                .perform();
    }

    /** Clicks twice, as slowly as a hand may, so that the first click's request can be over before the second. */
    void doubleClick(String selector, Runnable between) {
        List<?> middle = (List<?>) driver.executeScript(
                "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2]",
                selector);
        for (int clicks = 1; clicks <= 2; clicks++) {
            for (String type : List.of("mousePressed", "mouseReleased")) {
                driver.executeCdpCommand(
                        "Input.dispatchMouseEvent",
                        Map.of(
                                "type",
                                type,
                                "x",
                                middle.get(0),
                                "y",
                                middle.get(1),
                                "button",
                                "left",
                                "clickCount",
                                clicks));
            }
            if (clicks == 1) {
                between.run();
            }
        }
    }

    /** Whether all of an element is inside the window. */
    boolean isInView(String selector) {
        return Objects.equals(
                driver.executeScript(
                        "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
                                + " return box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth",
                        selector),
                true);
    }

    /** Saves the page at a phone's width, at which it must not scroll sideways. */
    void shootOnPhone(String name) throws IOException {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 360, "height", 780, "deviceScaleFactor", 1, "mobile", false));
        try {
            shoot(name + "-phone");
            assertThat(driver.executeScript(
                            "return document.documentElement.scrollWidth - document.documentElement.clientWidth"))
                    .as("pixels by which %s is too wide", name)
                    .isEqualTo(0L);
        } finally {
            driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        }
    }

    /** Saves the page in both themes, to be looked at. */
    void shoot(String name) throws IOException {
        for (String theme : List.of("dark", "light")) {
            driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
            Files.write(
                    Files.createDirectories(SHOTS).resolve(name + "-" + theme + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        }
    }
}
