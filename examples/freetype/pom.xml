<!-- cargo xtask example freetype && cd examples/freetype && mvn compile exec:java -Dexec.args='font.ttf 64 Hello out.png' -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.acme</groupId>
  <artifactId>freetype</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>com.acme.Main</exec.mainClass>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nestedvm</groupId>
      <artifactId>nestedvm-runtime</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.nestedvm</groupId>
        <artifactId>nestedvm-maven-plugin</artifactId>
        <version>0.1.0</version>
        <executions>
          <execution><goals><goal>translate</goal></goals></execution>
        </executions>
        <configuration>
          <sources>
            <source>
              <file>freetype.elf</file>
              <className>com.acme.FreeType</className>
              <exports><export>FT_*</export></exports>
            </source>
          </sources>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
