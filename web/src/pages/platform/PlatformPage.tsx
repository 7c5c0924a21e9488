export const PlatformPage = () => null;
