export const TestPage = () => null;
