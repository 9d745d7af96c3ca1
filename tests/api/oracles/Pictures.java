import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Given X.jpg, draws a colour wheel there. Given X.png, writes its size and its samples. */
public class Pictures {
  public static void main(String[] args) throws IOException {
    File file = new File(args[0]);
    if (args[0].endsWith(".jpg")) {
      ImageIO.write(wheel(301, 203), "jpg", file);
      return;
    }
    BufferedImage image = ImageIO.read(file);
    System.out.print(image.getWidth() + " " + image.getHeight() + "\n");
    for (int sample :
        image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null)) {
      System.out.write(sample);
    }
    System.out.flush();
  }

  private static BufferedImage wheel(int width, int height) {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        double hue = Math.atan2(y - height / 2, x - width / 2) / (2 * Math.PI);
        boolean ring = (int) Math.hypot(y - height / 2, x - width / 2) % 24 < 4;
        image.setRGB(x, y, Color.HSBtoRGB((float) hue, 1, ring ? 0.2f : 1));
      }
    }
    return image;
  }
}
